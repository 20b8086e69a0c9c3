"""What can go wrong with a library, by kind, so that the command line and the app can answer each in their way."""

from ontology.errors import TriptychError


class NoLibrary(TriptychError):
    """The folder holds no library."""


class LibraryBusy(TriptychError):
    """Another process is writing to the library."""


class StorageError(TriptychError):
    """The disk is full or failing, or the library's files are damaged or from a newer release."""


class NotFound(TriptychError):
    """No such photo, fact, correction, rule, class or place."""


class InvalidInput(TriptychError):
    """What the user gave cannot be used."""
