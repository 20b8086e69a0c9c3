"""Trains the captioners: `python -m training.captions DATA --cache DIR`."""
