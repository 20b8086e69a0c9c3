"""What a reader is shown of a photo or a library: details, provenance and status."""
