"""Optical character recognition: the lines of text in a picture."""
