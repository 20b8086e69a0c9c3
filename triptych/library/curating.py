"""Whole sets of photos as Python data: every match, embeddings and graphs."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kg.errors import InvalidInput
from kg.model.analysis import EMBEDDING_SIZE
from kg.user_input import number_from
from ontology.namespaces import PREFIXES
from triptych.library.base import BaseLibrary, Photos

if TYPE_CHECKING:
    import rdflib

    from kg.search.results import Hit, Sort, Tree


class PhotoEmbeddings(NamedTuple):
    """Photos' ids, and a unit vector for each as the rows of one array."""

    ids: list[str]
    vectors: NDArray[np.float32]


class Curating(BaseLibrary):
    """The part of `Library` that hands a set of photos to other programs."""

    def matches(self, search: str | Tree = "", *, sort: Sort = "relevance", min_score: float = 0) -> list[Hit]:
        """Every match whose score is at least `min_score`, with no look-alike and no limit. A typo is refused."""
        least = number_from(min_score, "least score", 0, 1)
        return [hit for hit in self._searcher.matching_hits(search, sort) if hit.score >= least]

    def embeddings(self, photos: Photos | None = None, *, search: str | Tree | None = None) -> PhotoEmbeddings:
        """The photos' SigLIP 2 embeddings. The product of two is their cosine."""
        ids = self.photo_ids(photos, search=search)
        vectors, embedders = np.empty((len(ids), EMBEDDING_SIZE), np.float32), set()
        with self._reader.view() as view:
            for row, photo_id in enumerate(ids):
                analysis = view.stored(photo_id).record.analysis
                vectors[row] = np.frombuffer(analysis.embedding, "<f2")
                embedders.add(analysis.embedder)
        if len(embedders) > 1:
            raise InvalidInput("Different models embedded these photos, so they cannot be compared. Ingest them again.")
        return PhotoEmbeddings(ids, vectors)

    def graph(self, photos: Photos | None = None, *, search: str | Tree | None = None) -> rdflib.Graph:
        """All the facts of these photos, stated and inferred, and the names of their places."""
        import rdflib
        from pyoxigraph import RdfFormat, serialize

        from kg.sending.subgraph import triples_of

        ids, graph = self.photo_ids(photos, search=search), rdflib.Graph(bind_namespaces="none")
        for prefix, namespace in PREFIXES.items():
            graph.bind(prefix, namespace)
        with self._reader.view() as view:
            return graph.parse(data=serialize(triples_of(view.store, ids), format=RdfFormat.N_TRIPLES), format="nt")
