"""What a file defines and mentions, and what a name resolves to."""
