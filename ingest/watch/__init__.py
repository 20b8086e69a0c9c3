"""Keeps a library up with its folders. docs/internals/watching.md says how the parts fit."""
