"""From a photo's record and corrections to its triples, through the ontology and the rules."""
