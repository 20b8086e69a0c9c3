"""English to a query tree, and back. The ways in are `parse.parse` and `describe.describe`."""
