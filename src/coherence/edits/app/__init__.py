"""What a web application is made of, read from its source."""
