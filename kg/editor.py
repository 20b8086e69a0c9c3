"""Editing a library: corrections, people, albums, rules, classes, places and settings.

Each edit is safe on disk before it is applied. A call waits a while for that, and its answer's `applied` says whether
searches show the edit yet. If not, the work goes on in the background, or in the ingest that holds the lock.
"""

from kg.editing.albums import AlbumEditor
from kg.editing.classes import ClassEditor
from kg.editing.people import PeopleEditor
from kg.editing.places import PlaceEditor
from kg.editing.rules import RuleEditor


class Editor(AlbumEditor, PeopleEditor, RuleEditor, ClassEditor, PlaceEditor):
    """Every edit that a user can make to a library."""
