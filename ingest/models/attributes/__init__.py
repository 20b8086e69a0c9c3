"""Colours, garments and doings of the things in a scene graph, and the kind of photo."""
