"""Sending a set of photos out of the library: their files, a table of them, or a training set."""
