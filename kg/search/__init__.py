"""Plain-English search: a sentence becomes a query tree, which both the index and SPARQL can answer."""
