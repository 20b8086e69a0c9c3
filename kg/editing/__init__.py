"""The user's edits: corrections, rules, classes, places and settings."""
