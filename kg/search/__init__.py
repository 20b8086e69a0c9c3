"""Search: a query tree, from English or from JSON, which both the index and SPARQL can answer."""
