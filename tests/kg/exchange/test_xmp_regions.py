import json
import shutil
import subprocess

import pytest

from ingest.decode.embedded import Embedded
from ingest.metadata.regions import upright
from ingest.metadata.xmp import xmp_claims
from kg.exchange.xmp_packet import packet_of
from kg.model.framing import Framing
from tests.kg.corrections.making import corrections
from tests.kg.search.family import HORSE, PAIR, face, named_scene
from tests.scenes import reasoner_for

NAME = 'Ann <b>"&" 馬'


def packet(**metadata):
    scene = named_scene("ride", [*PAIR, HORSE], faces=[face(NAME, 0.2)], **metadata)
    with reasoner_for() as reasoner:
        return packet_of(
            reasoner.derive(scene, corrections(scene, {"action": "set-name", "thing": "t2", "name": "Star"}))
        )


@pytest.mark.parametrize(("orientation", "turn"), [*((one, 1) for one in range(1, 9)), (1, 6), (6, 6), (2, 8)])
def test_regions_are_read_back_where_they_were(orientation, turn):
    size = (480, 640) if Framing(turn).orientation > 4 else (640, 480)
    claims = xmp_claims([packet(orientation=orientation, turn=turn)], Embedded(size=size, orientation=orientation))
    read = [upright(claim.value, turn) for claim in claims if claim.field == "regions"]
    assert [(one.name, one.pet) for one in read] == [(NAME, False), ("Star", True)]
    assert [one.box for one in read] == [pytest.approx(box, abs=2e-4) for box in (face("", 0.2).box, HORSE.box)]


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_exiftool_reads_them_on_the_stored_pixels():
    printed = subprocess.run(
        ["exiftool", "-j", "-struct", "-"], input=packet(orientation=6), capture_output=True, check=True
    )
    regions = json.loads(printed.stdout)[0]["RegionInfo"]
    assert regions["AppliedToDimensions"] == {"W": 480, "H": 640, "Unit": "pixel"}
    area = {"X": 0.18, "Y": 0.8, "W": 0.12, "H": 0.06, "Unit": "normalized"}
    assert regions["RegionList"][0] == {"Name": NAME, "Type": "Face", "Area": area}


def test_a_name_that_was_only_inferred_gets_no_region():
    with reasoner_for() as reasoner:
        written = packet_of(reasoner.derive(named_scene("one", PAIR[:1], people=["Ann"])))
    assert b"PersonInImage" in written
    assert b"Regions" not in written
