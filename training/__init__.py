"""Data set readers, and the commands that produce the shipped weights."""
