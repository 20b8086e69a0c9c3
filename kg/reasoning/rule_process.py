"""What runs inside the sandbox for users' rules. It holds the ontology, and one photo's graph at a time."""

from __future__ import annotations

from itertools import islice

from pyoxigraph import QueryTriples, RdfFormat, Store

from kg.sparql.guard import GuardedQuery
from ontology.namespaces import TR
from ontology.ntriples import Triple

# A store in memory never frees what is removed from it, and steps over it in every search.
_PHOTOS_A_STORE = 32


class _Loaded:
    ontology = ""
    store = Store()
    photos = 0


def load_ontology(quads: str) -> None:
    _Loaded.ontology, _Loaded.photos = quads, 0


def run(query: GuardedQuery, new_photo: bool, quads: str, limit: int) -> list[Triple]:
    if new_photo:
        if _Loaded.photos % _PHOTOS_A_STORE == 0:
            _Loaded.store = Store()
            _Loaded.store.load(_Loaded.ontology, RdfFormat.N_QUADS, lenient=True)
        _Loaded.photos += 1
        for graph in list(_Loaded.store.named_graphs()):
            if graph != TR.ontology:
                _Loaded.store.remove_graph(graph)
    _Loaded.store.load(quads, RdfFormat.N_QUADS, lenient=True)
    result = query.run(_Loaded.store, use_default_graph_as_union=True)
    assert isinstance(result, QueryTriples)
    return [(str(triple.subject), str(triple.predicate), str(triple.object)) for triple in islice(result, limit)]
