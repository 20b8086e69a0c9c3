"""The index's tables, and the layout of a posting.

A *term* is a kind and a value, such as ("class", "Dog") or ("keyword", "safari"). A *posting* says that a photo has it.
"""

from __future__ import annotations

import numpy as np

BLOCK = 1024
"""Photos in a block."""

Term = tuple[str, str]
PICTURE_WORD = "picture-word"
"""The kind of a word that was read in a picture. One of a photo's own texts is a "word"."""
EMBEDDER = "embedder"
"""The kind of a model's name. It has no postings."""
WITH_ATTRIBUTES: Term = ("stage", "attributes")
"""Of a photo whose things were looked at for colours and doings."""
WITH_LOOSE_FACTS: Term = ("graph", "loose facts")

ANY_PERSON: Term = ("people", "")
"""Has a posting for each name in a photo, with the id of its "person" term."""
ANY_IDENTIFIED: Term = ("identified", "")
"""Of every thing that has a name. Each individual's own term has their `person_key` as its value."""

POSTING = np.dtype([("photo", "<u4"), ("wide", "<u4"), ("narrow", "<u2"), ("score", "<u2")])
"""What `wide` and `narrow` hold goes by the term's kind. `kg.search.index.postings` names them for each kind."""
OPEN_POSTING = np.dtype([("term", "<u4"), ("posting", POSTING)])
"""A posting of the open block, which is not yet sorted by term."""
FULL_SCORE = 0xFFFF
FULL_WIDTH = 10_000
NO_BOX = 0xFFFF

TABLES = {
    "search_term": "(id INTEGER PRIMARY KEY, kind TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (kind, value))",
    "search_name": "(key TEXT, term INTEGER, PRIMARY KEY (key, term)) WITHOUT ROWID",
    "search_place": """(iri TEXT PRIMARY KEY, kind TEXT, label TEXT, region TEXT, country TEXT, parent TEXT)
        WITHOUT ROWID""",
    "search_photo": """(number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL,
        frame INTEGER, time REAL, duration REAL, path BLOB, caption TEXT, description TEXT, taken TEXT,
        width INTEGER, height INTEGER, facets BLOB)""",
    "search_summary": "(number INTEGER PRIMARY KEY, summary BLOB)",
    "search_embedding": "(number INTEGER PRIMARY KEY, vector BLOB)",
    "search_region": """(number INTEGER, slot INTEGER, iri TEXT, classes REAL, captions REAL, vector BLOB,
        PRIMARY KEY (number, slot))""",
    "search_loose": "(number INTEGER PRIMARY KEY, postings BLOB)",
    # A row's id is its term's id, shifted left by 32, plus its block's number. So a term's rows lie side by side.
    "search_posting": "(id INTEGER PRIMARY KEY, block INTEGER NOT NULL, postings BLOB)",
    "search_collection": "(id TEXT UNIQUE, digest TEXT, name TEXT, cover TEXT, search TEXT, photos BLOB, ranks BLOB)",
    "search_signature": "(id TEXT PRIMARY KEY, bits BLOB) WITHOUT ROWID",
    "search_block": "(block INTEGER PRIMARY KEY, photos INTEGER, stamp INTEGER)",
}
