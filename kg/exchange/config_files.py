"""Puts the rules and ontology files of a backup into a library."""

from __future__ import annotations

from pathlib import Path

from kg.atomic_files import write_text
from kg.config.user_config import UserConfig, read_source
from kg.errors import InvalidInput
from kg.layout import Layout


def write_config_files(layout: Layout, config: UserConfig, backup: Path) -> None:
    """Writes those that are missing or empty. If one has other text, none is written."""
    texts = {}
    for folder, sources in ((layout.rules, config.rules), (layout.ontology, config.ontology)):
        for file, text in sources:
            if Path(file).name != file or file.startswith("."):
                raise InvalidInput(f"{backup} holds a rule or ontology with the impossible name {file!r}.")
            if (folder / file).exists() and read_source(folder / file).text not in (text, ""):
                raise InvalidInput(f"{folder / file} differs from the one in {backup.name}. Move it away first.")
            texts[folder / file] = text
    for target, text in texts.items():
        write_text(target, text)
