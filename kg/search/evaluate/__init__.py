"""Running a query tree: matching, ranking, explaining, and the same query in SPARQL."""
