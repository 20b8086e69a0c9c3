"""Help with forming a query: chips, facets, completion, suggestions and the builder."""
