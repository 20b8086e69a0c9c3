"""Downloads a pinned file into the Hugging Face cache. The hub's own client starts from zero after an interruption."""

from __future__ import annotations

import errno
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests
from filelock import FileLock
from huggingface_hub import constants, get_token

from ingest.models.checksums import note_verified, sha256_of
from ingest.models.pretrained import ModelUnavailable, PinnedFile

_log = logging.getLogger(__name__)
_CHUNK = 1 << 16
_ATTEMPTS = 3
"""In a row without a new byte."""
_PAUSE_SECONDS = 1.0
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class _WrongContent(Exception):
    """What the server sent is not the pinned file."""


def download_to_cache(pinned: PinnedFile, repository: Path, target: Path, announce: Callable[[str], None]) -> None:
    """`repository` is the model's folder in the cache. `target` appears only once it is whole and has the hash."""
    partial = repository / "blobs" / f"{pinned.sha256}.incomplete"
    # The lock that the hub's own client takes for this file.
    lock = repository.parent / ".locks" / repository.name / f"{pinned.sha256}.lock"
    state = "is damaged" if target.exists() else "is not on this machine"
    try:
        if constants.HF_HUB_OFFLINE:
            raise ModelUnavailable(_failure(pinned, state, "HF_HUB_OFFLINE is set"))
        for path in (partial, lock, target):
            path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock):
            if pinned.is_at(target):  # Another process fetched it while this one waited.
                return
            done = f", of which {_size(partial) / 1e6:,.0f} are here" if _size(partial) else ""
            host = urlsplit(pinned.url).hostname
            announce(
                f"Downloading {pinned.model} ({pinned.name}, {pinned.size / 1e6:,.0f} MB{done}) from {host}, once."
            )
            _fetch_verified(pinned, partial)
            # Through a link, so that the damaged blob behind one is replaced too.
            partial.replace(target.resolve())
            note_verified(target, pinned.sha256)
            for leftover in partial.parent.glob(f"{pinned.sha256}.*incomplete"):
                leftover.unlink(missing_ok=True)
    except (OSError, _WrongContent) as error:  # The errors of requests are OSErrors.
        # Only a part that the next run can carry on from is kept, and not where it fills the disk.
        if isinstance(error, _WrongContent) or error.errno in _DISK_FULL or not _size(partial):
            with suppress(OSError):
                partial.unlink()
        raise ModelUnavailable(_failure(pinned, state, _cause(error, repository.parent))) from error


def _fetch_verified(pinned: PinnedFile, partial: Path) -> None:
    resumed = _size(partial) > 0
    _fetch(pinned, partial)
    if sha256_of(partial) != pinned.sha256:
        partial.unlink()
        if not resumed:
            raise _WrongContent
        _fetch_verified(pinned, partial)  # A power cut may have spoilt the part that was kept.


def _fetch(pinned: PinnedFile, partial: Path) -> None:
    """Carries on after a broken connection for as long as new bytes come."""
    failures = 0
    while (before := _size(partial)) < pinned.size:
        try:
            _append_rest(pinned, partial)
        except (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError) as error:
            _log.info("The download of %s broke off at byte %d: %s", pinned.url, _size(partial), error)
            failures = 0 if _size(partial) > before else failures + 1
            if failures == _ATTEMPTS:
                raise
            time.sleep(_PAUSE_SECONDS * failures)


def _append_rest(pinned: PinnedFile, partial: Path) -> None:
    headers = {"Accept-Encoding": "identity", "User-Agent": "triptych"}
    if start := _size(partial):
        headers["Range"] = f"bytes={start}-"
    if not constants.HF_HUB_DISABLE_IMPLICIT_TOKEN and (token := get_token()):
        headers["Authorization"] = f"Bearer {token}"  # For a private mirror. A redirect to another host drops it.
    with requests.get(pinned.url, headers=headers, stream=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as response:
        response.raise_for_status()
        resumes = response.status_code == HTTPStatus.PARTIAL_CONTENT
        with partial.open("ab" if resumes else "wb") as file:
            for chunk in response.iter_content(_CHUNK):
                file.write(chunk)
                if file.tell() > pinned.size:
                    raise _WrongContent
    if _size(partial) < pinned.size:  # A whole answer, but a short one, such as a hotel's sign-in page.
        raise _WrongContent


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _failure(pinned: PinnedFile, state: str, cause: str) -> str:
    return (
        f"{pinned.name} of the model {pinned.model} {state}, and could not be downloaded: {cause}. Run this again, "
        f"or save {pinned.url} into DIR/{pinned.model.split('/')[1]}/ and set TRIPTYCH_MODELS=DIR."
    )


def _cause(error: Exception, cache: Path) -> str:
    innermost: BaseException = error
    while inner := innermost.__cause__ or innermost.__context__:
        innermost = inner
    detail = str(getattr(innermost, "strerror", None) or innermost).rstrip(".")
    match error:
        case _WrongContent():
            return "the server sent something else. A proxy or a network's sign-in page may be in the way"
        case requests.HTTPError(response=requests.Response() as response):
            return f"the server answered {response.status_code} {response.reason}"
        case requests.exceptions.ProxyError():
            return f"the proxy cannot be used ({detail})"
        case requests.exceptions.SSLError():
            return f"the secure connection failed ({detail})"
        case requests.ConnectionError() | requests.Timeout() | requests.exceptions.ChunkedEncodingError():
            return f"the connection failed ({detail}). Check that this machine is online"
        case requests.RequestException():
            return str(error).rstrip(".")
        case OSError() if error.errno in _DISK_FULL:
            return f"the disk that holds {cache} is full"
    return f"{cache} cannot be written to ({detail})"
