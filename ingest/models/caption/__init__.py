"""A scene graph to a caption, with the TP_sgtR decoders."""
