"""Shows the packages' log on standard error while a command runs: its warnings, or all of it with `--verbose`."""

from __future__ import annotations

import logging
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from triptych.terminal import safe_lines

_PACKAGES = ("triptych", "ingest", "webapp", "kg", "captioner", "ontology")
_REPORTED = ("triptych", "torch", "pyoxigraph", "pillow", "numpy")
_log = logging.getLogger(__name__)


class _TerminalHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            # Looked up each time, since the progress bar replaces the stream to keep lines above itself.
            sys.stderr.write(f"{safe_lines(self.format(record))}\n")
        except Exception:
            self.handleError(record)


@contextmanager
def logging_to_terminal(*, verbose: bool) -> Iterator[None]:
    handler = _TerminalHandler()
    if verbose:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    levels = {logger: logger.level for logger in map(logging.getLogger, _PACKAGES)}
    for logger in levels:
        logger.addHandler(handler)
        logger.setLevel(logging.DEBUG if verbose else logging.WARNING)
    try:
        if verbose:
            _log.info("%s, Python %s, %s", _versions(), platform.python_version(), platform.platform())
        yield
    finally:
        for logger, level in levels.items():
            logger.removeHandler(handler)
            logger.setLevel(level)


def _versions() -> str:
    from importlib.metadata import distributions

    return ", ".join(f"{name} {found.version}" for name in _REPORTED for found in distributions(name=name))
