"""The search index in SQLite: posting lists, names and embeddings."""
