"""Feature maps to things and relations: the tagger, the predicate model and what joins them."""
