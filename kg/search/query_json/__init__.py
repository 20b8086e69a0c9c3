"""The JSON form of a query tree, which docs/search-trees.md describes.

It names things as a person would, so a saved tree stays good as the library grows.
"""

from kg.search.query_json.reading import from_json
from kg.search.query_json.writing import to_json

__all__ = ["from_json", "to_json"]
