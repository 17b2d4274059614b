"""The config and the lexicon as a person edits them: single keys, and schemas for editors."""
