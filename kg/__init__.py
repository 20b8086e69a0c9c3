"""A library on disk: the store, scenes as triples, reasoning, search, SPARQL and export."""
