from ontology.errors import TriptychError


class SearchError(TriptychError):
    """The sentence, or an option given with it, cannot be used."""
