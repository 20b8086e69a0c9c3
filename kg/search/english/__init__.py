"""English to a query tree, and back."""
