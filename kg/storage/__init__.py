"""The library's files: the record, and the graph and index that are derived from it."""
