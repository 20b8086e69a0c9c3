"""Reads a file with its sidecars, as an ingest does."""

from ingest.decode import read_embedded
from ingest.files.sidecars import Sidecars
from ingest.metadata import read_metadata


def read(path):
    sidecars = [str(path.parent / name) for name in Sidecars(p.name for p in path.parent.iterdir()).of(path.name)]
    return read_metadata(read_embedded(str(path)), [str(path)], sidecars)
