"""What runs inside the sandbox for users' rules. It holds the ontology, and one photo's graph at a time."""

from __future__ import annotations

from itertools import islice

from pyoxigraph import QueryTriples, RdfFormat, Store

from kg.sparql.guard import GuardedQuery
from ontology.namespaces import TR
from ontology.ntriples import Triple

# A store in memory never frees what is removed from it, and steps over it in every search.
_PHOTOS_A_STORE = 32


class _State:
    ontology = ""
    store = Store()
    photos = 0


def load_ontology(quads: str) -> None:
    _State.ontology, _State.photos = quads, 0


def run(query: GuardedQuery, new_photo: bool, quads: str, limit: int) -> list[Triple]:
    if new_photo:
        if _State.photos % _PHOTOS_A_STORE == 0:
            _State.store = Store()
            _State.store.load(_State.ontology, RdfFormat.N_QUADS, lenient=True)
        _State.photos += 1
        for graph in list(_State.store.named_graphs()):
            if graph != TR.ontology:
                _State.store.remove_graph(graph)
    _State.store.load(quads, RdfFormat.N_QUADS, lenient=True)
    result = query.run(_State.store, use_default_graph_as_union=True)
    assert isinstance(result, QueryTriples)
    return [(str(triple.subject), str(triple.predicate), str(triple.object)) for triple in islice(result, limit)]
