"""The root of every expected error. It lives here because every package may import this one."""


class TriptychError(Exception):
    """A problem that the user can act on. Its message is whole sentences, shown as they are."""
