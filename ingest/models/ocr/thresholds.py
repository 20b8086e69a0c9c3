"""The models, sizes and cut-offs by which text is read. Their values are part of the text stage's version."""

MODEL_FILES = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}

FIRST_PASS_PIXELS, SECOND_PASS_PIXELS = 200_000, 3_000_000
"""The sizes at which lines are looked for: in every photo, and in one with small print."""
FULL_SHORT_SIDE = 2400
"""Of the picture that small print is read from."""
LEAST_ZOOM, MOST_ZOOM = 1.15, 4.0
"""Of the second pass, against the first."""

PRINTED_CLASSES = ("Chart", "Document", "Map", "Menu", "Paper", "Passport", "Receipt", "Screenshot", "Ticket")
PRINTED_SCORE = 0.35
"""A photo in which the scene graph has one of those classes with this score gets the second pass all over."""
MANY_LINES = 8
"""So does a part of a photo that has this many lines close together."""
PALE, GROUND_SPREAD, LEAST_INK = 140, 12, 8
"""In grey levels: those of a cell with the texture of print."""
LEAST_CELLS, MOST_PATCHES, SAMPLE_SIDE, SAMPLE_PIXELS = 20, 2, 0.16, 50_000
"""A patch of such cells gets the second pass too, if an enlarged sample of it has lines."""

BLOCK_SHARE = 0.15
"""A squarish box of this share of the picture is no line."""

LINE_FOUND = 0.5
SURE, LEGIBLE, LEGIBLE_IF_SHORT = 0.9, 0.75, 0.97
"""Mean probabilities of a line's characters. Windows and wheels are often read as a character or two."""
SHORT = 3
MOST_LINES, MOST_LENGTH = 600, 5000
"""How much of a picture is read, largest type first. A line's length is counted in its own height."""
