"""Files to scenes: scan, decode, metadata, places, the models and the worker."""
