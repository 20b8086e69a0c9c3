"""The commands, with one module for each subject. Each parses, calls `Library`, and prints."""
