"""Export to RDF and XMP, and import from N-Quads."""
