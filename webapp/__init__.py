"""The browser's view of a library: pages, a JSON API and a SPARQL endpoint."""
