"""What can go wrong with a library, by kind, so that the command line and the app can answer each in their way."""

from pathlib import Path

from ontology.errors import TriptychError


class NoLibrary(TriptychError):
    """The folder holds no library."""


class LibraryBusy(TriptychError):
    """Another process is writing to the library."""


class StorageError(TriptychError):
    """The disk is full or failing, or the library's files are damaged or from a newer release."""


class RecordDamaged(StorageError):
    """The record cannot be read. Nothing can make it again, so the library is left as it is."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"The library's record, {path}, is damaged: {cause}. Nothing was changed. Restore the library from a "
            f"backup. Without one, ingest your photos into a new library, and import the newest file in "
            f"{path.parent / 'copies'} into it, which has your corrections and rules."
        )


class NotFound(TriptychError):
    """No such photo, fact, correction, rule, class or place."""


class InvalidInput(TriptychError):
    """What the user gave cannot be used."""


class Conflict(TriptychError):
    """An edit would undo other work, such as a newer version of a rule, and so was not made."""
