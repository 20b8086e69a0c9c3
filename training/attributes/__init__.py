"""Trains the attribute model."""
