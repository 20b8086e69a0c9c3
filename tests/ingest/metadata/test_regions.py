"""Face regions as programs write them, read onto the upright picture."""

import pytest
from PIL import Image, ImageOps

from tests.ingest.pictures import bag, exif, xmp

AREA, SIZE = "http://ns.adobe.com/xmp/sType/Area#", "http://ns.adobe.com/xap/1.0/sType/Dimensions#"
MICROSOFT = "http://ns.microsoft.com/photo/1.2/"
CENTRED = 'a:x="0.25" a:y="0.375" a:w="0.25" a:h="0.25"'
STORED = (0.125, 0.25, 0.25, 0.25)


def region(name="Ann", kind="Face", area=CENTRED):
    """In attributes, as Lightroom and Picasa write it."""
    named = f'rs:Name="{name}"' if name else ""
    return f'<rdf:li><rdf:Description {named} rs:Type="{kind}"><rs:Area {area}/></rdf:Description></rdf:li>'


def mwg(*regions, size=(96, 64)):
    applied_to = f'<rs:AppliedToDimensions d:w="{size[0]}" d:h="{size[1]}" d:unit="pixel"/>' if size else ""
    listed = f"<rs:RegionList><rdf:Bag>{''.join(regions)}</rdf:Bag></rs:RegionList>"
    return f'<rs:Regions rdf:parseType="Resource" xmlns:a="{AREA}" xmlns:d="{SIZE}">{applied_to}{listed}</rs:Regions>'


def microsoft(name="Ann", rectangle="0.125000, 0.250000, 0.250000, 0.250000"):
    spaces = f'xmlns:MP="{MICROSOFT}" xmlns:MPRI="{MICROSOFT}t/RegionInfo#" xmlns:MPReg="{MICROSOFT}t/Region#"'
    fields = f"<MPReg:Rectangle>{rectangle}</MPReg:Rectangle><MPReg:PersonDisplayName>{name}</MPReg:PersonDisplayName>"
    listed = bag("MPRI:Regions", f"<rdf:Description>{fields}</rdf:Description>")
    return f"<MP:RegionInfo {spaces}><rdf:Description>{listed}</rdf:Description></MP:RegionInfo>"


def turned(orientation):
    """Where Pillow shows the stored box."""
    image = Image.new("L", (96, 64))
    image.paste(255, (12, 16, 36, 32))
    image.getexif()[274] = orientation
    shown = ImageOps.exif_transpose(image)
    left, top, right, bottom = shown.getbbox()
    return left / shown.width, top / shown.height, (right - left) / shown.width, (bottom - top) / shown.height


def boxes(found):
    return [(one.name, one.box) for one in found.regions]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("written", [mwg(region()), microsoft()], ids=["mwg", "microsoft"])
def test_a_region_turns_with_the_picture(metadata, written, orientation):
    tags, packet = exif(Orientation=orientation), xmp(elements=written)
    stated_beside = xmp(f'tiff:Orientation="{orientation}"', written)
    for found in (
        metadata(xmp=packet.encode(), exif=tags),
        metadata(sidecar=packet, exif=tags),
        metadata(sidecar=stated_beside),
    ):
        assert boxes(found) == [("Ann", turned(orientation))]
        assert found.regions[0].other_boxes == (STORED,) * (orientation > 1)


def test_the_size_may_be_the_upright_one_or_that_of_a_larger_original(metadata):
    for size in ((64, 96), (6000, 4000), None, (0, 0)):
        assert boxes(metadata(sidecar=xmp(elements=mwg(region(), size=size)), exif=exif(Orientation=6))) == [
            ("Ann", turned(6))
        ]


def test_pixels_that_were_turned_without_their_regions_leave_every_reading_open(metadata):
    (found,) = metadata(sidecar=xmp(elements=mwg(region(), size=(64, 96)))).regions
    assert {found.box, *found.other_boxes} == {turned(6), turned(8), STORED}


@pytest.mark.parametrize(
    "written",
    [
        mwg(region(), size=(64, 64)),
        mwg(region(area='a:x="NaN" a:y="inf" a:w="0.1" a:h="0.1"')),
        mwg(region(area='a:x="4" a:y="0.5" a:w="0.1" a:h="0.1"')),
        mwg(region(area='a:x="0.5" a:y="0.5" a:w="-0.1" a:h="0.1"')),
        mwg(region(area="")),
        microsoft(rectangle="0, 0, 0, 0"),
        microsoft(rectangle="0.1, 0.2"),
    ],
)
def test_a_region_that_cannot_be_placed_still_names_the_photo(metadata, written):
    found = metadata(sidecar=xmp(elements=written))
    assert (found.people, found.regions) == (("Ann",), ())


def test_other_shapes_and_units(metadata):
    areas = 'a:x="24" a:y="24" a:w="24" a:h="16" a:unit="pixel"', 'a:x="0.25" a:y="0.375" a:d="0.25"'
    found = metadata(
        sidecar=xmp(elements=mwg(*map(region, "AB", ["Face"] * 2, areas), region("C", area='a:x="0" a:y="1"')))
    )
    assert boxes(found) == [("A", STORED), ("B", STORED), ("C", (0, 0.99, 0.01, 0.01))]


def test_pets_have_names_and_unnamed_faces_and_focus_points_have_none(metadata):
    regions = region("Rex", "Pet"), region(""), region("_UNKNOWN_"), region("Ignored"), region("Centre", "Focus")
    found = metadata(sidecar=xmp(elements=mwg(*regions)))
    assert (found.people, [(one.name, one.pet) for one in found.regions]) == (("Rex",), [("Rex", True), ("", False)])


def test_a_face_in_both_formats_is_read_once_and_a_sidecar_overrules_the_file(metadata):
    both = xmp(elements=mwg(region()) + microsoft(rectangle="0.5, 0.5, 0.1, 0.1"))
    assert boxes(metadata(xmp=both.encode())) == [("Ann", STORED)]
    assert boxes(metadata(xmp=both.encode(), sidecar=xmp(elements=mwg(region("Bo"))))) == [("Bo", STORED)]
    only_names = xmp(elements=bag("ext:PersonInImage", "Ann"))
    assert boxes(metadata(xmp=both.encode(), sidecar=only_names)) == [("Ann", STORED)]
