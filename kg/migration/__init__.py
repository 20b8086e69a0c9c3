"""Upgrading what earlier releases stored. Nothing else reads their formats."""
