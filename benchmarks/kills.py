"""Breaks every command that writes to a library at random moments, and checks the library after each.

    python -m benchmarks.kills

The rounds take turns among: a first ingest; an ingest after an edit, a move, a new sidecar and a new photo;
corrections; reason; import; prune; and the upgrade from format 1.
"""

from __future__ import annotations

import argparse
import random
import shutil
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import torch
from PIL import Image
from skimage import data

from benchmarks.fault_injection import EXIT_CODES, Graphs, Scenario, Trial, forked, graphs_in
from ingest.models.backbones.inputs import network_inputs
from ingest.models.options import ModelOptions
from ingest.models.pretrained import ModelStore
from kg.config.settings import initial_settings
from kg.config.user_config import UserConfig
from kg.reasoning.knowledge_base import knowledge_of
from triptych import Library, TriptychError
from triptych.cli import main as triptych

_FORMAT_1 = Path(__file__).parents[1] / "tests" / "kg" / "migration" / "format-1.tar.xz"
_RULE = 'CONSTRUCT { ?photo tr:tag "seen" } WHERE { ?photo a tr:Photo }'
_PRIVATE = "qzxjvkwprivate"
_MOST_TRIES = 20
"""A round in which the command ends before the fault comes does not count."""


def command(*arguments: object) -> Callable[[Path], None]:
    return partial(_run_command, list(map(str, arguments)))


def _run_command(arguments: list[str], library: Path) -> None:
    triptych([*arguments, "--library", str(library)])


def correct(photos: list[Path], library: Path) -> None:
    """Notes each acknowledged correction in a file beside the library's own."""
    try:
        with Library(library) as opened:
            for photo in photos:
                opened.correct(photo, "set-caption", caption=f"{_PRIVATE} caption" if photo == photos[0] else "Mine")
                (library / f"acknowledged-{opened.photo_id(photo)}").touch()
    except TriptychError:
        sys.exit(1)


def check_acknowledged(library: Path, graphs: Graphs, fault: str) -> None:
    acknowledged = {path.name.removeprefix("acknowledged-") for path in library.glob("acknowledged-*")}
    corrected = {photo for photo, graph in graphs.items() if any('"Mine"' in t or _PRIVATE in t for t in graph)}
    assert acknowledged <= corrected, "an acknowledged correction was lost"
    assert fault != "full-disk" or acknowledged == corrected, "a refused correction was applied"


def import_once(backup: Path, library: Path) -> None:
    if not graphs_in(library):
        command("import", backup)(library)


def check_all_or_nothing(total: int, library: Path, graphs: Graphs, fault: str) -> None:
    assert len(graphs) in (0, total), "a part was imported"


def check_erased(total: int, library: Path, graphs: Graphs, fault: str) -> None:
    if len(graphs) < total:
        files = [path for path in library.rglob("*") if path.is_file()]
        assert not [path for path in files if _PRIVATE.encode() in path.read_bytes()], "a pruned caption remains"
        assert len([path for path in files if path.suffix == ".webp"]) == len(graphs), "a pruned thumbnail remains"


def export(library: Path, backup: Path) -> None:
    with Library(library) as opened:
        opened.export(backup)


def scenarios(scratch: Path) -> Iterator[Scenario]:
    pictures = [Image.fromarray(load()).resize((320, 240)) for load in (data.chelsea, data.coffee, data.astronaut)]
    torch.set_num_threads(1)  # Nor do torch's threads survive a fork.
    ModelOptions(ModelStore(), "cpu").load().analyse([network_inputs(pictures[0])])

    _ = knowledge_of(UserConfig(settings=initial_settings())).ontology.closure  # Once here, and not in every round.

    def ingested(name: str, *, corrected: int) -> tuple[list[Path], Path]:
        """A folder's photos, and a library of them in which the first few are corrected."""
        photos = [scratch / name / f"{number}.jpg" for number in range(len(pictures))]
        photos[0].parent.mkdir()
        for picture, path in zip(pictures, photos, strict=True):
            picture.save(path)
        first = Scenario(name, None, command("ingest", scratch / name, "--device", "cpu"))
        library = Trial(first, scratch / f"{name}-library").library
        forked(correct, photos[:corrected], library)
        return photos, library

    photos, library = ingested("steady", corrected=0)
    yield Scenario("first ingest", None, command("ingest", photos[0].parent, "--device", "cpu"))
    yield Scenario("corrections", library, partial(correct, photos), check_acknowledged)
    with_rule = Path(shutil.copytree(library, scratch / "with-rule"))
    (with_rule / "rules" / "seen.rq").write_text(_RULE)
    yield Scenario("reason", with_rule, command("reason"))

    photos, library = ingested("changing", corrected=1)
    pictures[0].crop((16, 12, 304, 228)).save(photos[0])
    photos[1].rename(photos[1].with_name("moved.jpg"))
    photos[2].with_name("2.jpg.json").write_text('{"geoData": {}, "description": "A new sidecar"}')
    Image.fromarray(data.rocket()).resize((320, 240)).save(photos[0].with_name("new.jpg"))
    yield Scenario("later ingest", library, command("ingest", photos[0].parent, "--device", "cpu"))

    photos, library = ingested("shrinking", corrected=2)
    forked(export, library, scratch / "backup.nq")
    total = len(photos)
    yield Scenario("import", None, partial(import_once, scratch / "backup.nq"), partial(check_all_or_nothing, total))
    photos[0].unlink()
    yield Scenario("prune", library, command("prune", "--yes"), partial(check_erased, total))

    with tarfile.open(_FORMAT_1) as archive:
        archive.extractall(scratch / "format-1", filter="data")
    yield Scenario("upgrade", scratch / "format-1" / "library", command("status"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for fault, times in (("kill", 210), ("ctrl-c", 42), ("full-disk", 49)):
        parser.add_argument(f"--{fault}", dest=fault, type=int, default=times, metavar="TIMES")
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    chance = random.Random(options["seed"])
    with tempfile.TemporaryDirectory() as scratch:
        trials = {s.name: Trial(s, Path(scratch, f"trial {s.name}")) for s in scenarios(Path(scratch))}
        for fault in EXIT_CODES:
            kept: dict[str, Counter[int]] = {name: Counter() for name in trials}
            for name in islice(cycle(trials), options[fault]):
                outcomes = (trials[name].suffer(fault, chance) for _ in range(_MOST_TRIES))
                kept[name][next(photos for photos in outcomes if photos is not None)] += 1
            print(f"{fault}: {options[fault]} rounds, all sound.")
            for name, counts in kept.items():
                spread = ", ".join(f"{photos} in {times}" for photos, times in sorted(counts.items()))
                print(f"  {name}: photos already changed: {spread}", flush=True)


if __name__ == "__main__":
    main()
