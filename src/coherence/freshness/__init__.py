"""What each actor has seen of each file, and whether that is still what the file holds."""
