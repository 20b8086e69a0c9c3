"""The words of the search language that are not the ontology's. All are folded: see `kg.search.text`."""

from __future__ import annotations

from typing import Literal

from kg.search.query import FieldIn

Role = Literal[
    "noun", "relation", "filter", "number", "loose",
    "and", "or", "comma", "stop", "with", "of", "no", "without", "nobody", "who", "article", "filler",
    "left", "right", "alone", "it", "each other",
]  # fmt: skip


def _listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",")]


def _sides(side: str) -> str:
    return ", ".join(f"{lead}{side}{tail} of" for lead in ("", "to the ", "on the ") for tail in ("", " side"))


_AUXILIARIES = _listed("is, are, was, were, do, does, did, has, have, ca, wo")
_ROLES: dict[Role, str] = {
    "and": "and, but, plus, as well as, while, whilst, also",
    "or": "or, nor, and or",
    "with": "with, together with, along with, including, include, includes, accompanied by",
    "of": "of",
    "no": "no, not, never, zero, neither, " + ", ".join(f"{verb}n t, {verb}nt" for verb in _AUXILIARIES),
    "without": """without, w o, except, except for, excluding, minus, other than, apart from, anything but,
        everything but, anywhere but, anywhere except, all but, free of, sans""",
    "nobody": "nobody, no one, noone, nobody else, no one else",
    "who": "who, whos, that, thats, which, whom",
    "article": """a, an, the, some, any, another, my, our, your, his, her, its, their, this, these, those, all, every,
        each, both, either, other""",
    "filler": """photo, photos, photograph, photographs, picture, pictures, pic, pics, image, images, shot, shots,
        snapshot, snapshots, snaps, everything, show, shows, showing, featuring, depicting, find, search for,
        i want, i m looking for, give, get, see, me, us, i, we, please, where, when, there, is, are, was, were, be,
        being, been, do, does, can be seen, visible, taken, took, made, photographed, dated, from, during, for, to, as,
        just, only, very, together, in which, in the background, in the foreground, in the picture, in the photo,
        in sight, year, else, can you, could you, would you, will you, can i, could i, may i, let me, i d like,
        i would like, i need, i have, we have, i m, am, did, he, she, they, they re, we re, search, look for,
        looking for, list all, how many, what, somewhere, anywhere, nothing but, at least, you, can see""",
    "left": _sides("left"),
    "right": _sides("right"),
    "alone": """alone, all alone, by itself, by himself, by herself, by myself, by themselves, on its own, on his own,
        on her own, on their own, on my own""",
    "it": "it, them, him",
    "each other": "each other, one another",
    "loose": """black and white, close up, at the camera, into the camera, looking at the camera, upside down,
        from above, from behind, from below, on the left, on the right, in the middle, in the distance,
        in the air, in mid air, holding hands, at work, hot spring, hot springs, new year, new years, off leash,
        off the leash, facing the camera, for the camera, towards the camera, toward the camera""",
}
GRAMMAR: dict[str, Role] = {phrase: role for role, phrases in _ROLES.items() for phrase in _listed(phrases)}

ADJECTIVES = frozenset(
    _listed(
        """red, green, blue, yellow, orange, purple, violet, pink, brown, black, white, grey, gray, beige, tan, gold,
        golden, silver, turquoise, navy, ginger, blond, blonde, colourful, colorful, striped, dark, light, bright, pale,
        big, small, little, large, tiny, huge, giant, tall, short, long, high, low, wide, narrow, deep, shallow, fat,
        thin, old, young, new, vintage, modern, ancient, antique, happy, sad, angry, cute, funny, nice, pretty,
        beautiful, good, best, wet, dry, hot, cold, warm, cosy, cozy, sunny, cloudy, rainy, snowy, foggy, sandy, muddy,
        rocky, grassy, fluffy, furry, dirty, clean, wooden, wild, busy, quiet, calm, open, broken, frozen, fast, slow,
        asleep, awake, blurry, outside, outdoors, indoors, up, down, around, away, out, off, left, right, close"""
    )
)
"""Such a word describes something. It is never taken for the name of a place or of a thing that must be there."""

VAGUE_NOUNS = frozenset(
    _listed(
        """day, days, time, times, moment, moments, memories, fun, trip, holiday, holidays, vacation, view, views,
        scene, scenes, scenery, portrait, portraits, closeup, panorama, background, top, bottom, side, edge, middle,
        front, back, nature, motion, action, colour, color, lights, sunlight, sunshine, shade, nap, smile, piece, lap,
        shoulder, shoulders, trips, visit, travel, travels, journey, tour, colours, colors, north, south, east, west,
        northern, southern, eastern, western, central, early, earlier, mid, late, start, beginning, end, first, last,
        week, weeks, half, group, centre, center, area, nearby, overhead, stuff, town, air"""
    )
)
"""Nothing that a photo's text should have to name: "a sunny day at the beach" asks for a beach, and "our trip to
Spain" for Spain."""

PEOPLE = frozenset(
    _listed(
        """family, families, couple, friend, friends, mum, mom, mother, dad, father, parent, parents, son, daughter,
        brother, sister, siblings, twins, wife, husband, grandma, grandmother, granny, grandpa, grandfather, grandad,
        grandparents, aunt, uncle, tourist, tourists, student, students, guest, guests, rider, riders, pedestrian,
        pedestrians, passenger, passengers"""
    )
)
"""No picture shows who is whose mother. These are people, and the word itself only ranks."""

ACTIVITIES = {
    word: (relation, kind)
    for words, relation, kind in [
        ("skiing", "rides", "Skis"),
        ("surfing", "rides", "Surfboard"),
        ("snowboarding", "rides", "Snowboard"),
        ("skateboarding", "rides", "Skateboard"),
        ("cycling, biking, bicycling", "rides", "Bicycle"),
        ("sledding, sledging", "rides", "Sled"),
        ("kayaking", "in", "Kayak"),
        ("canoeing", "in", "Canoe"),
    ]
    for word in _listed(words)
}
"""Verbs that hold their own object."""

MODIFIERS = frozenset(
    _listed(
        """orange, baby, toy, adult, male, female, stone, rock, glass, paper, chocolate, cherry, lemon, lime, apple,
        strawberry, peach, rose, fruit, cheese, tomato, vegetable, chicken, coffee, tea, water, ice, dirt, straw, pet,
        farm, police, sport, sports, race, party, mountain, palm, pine, human, leopard, flower, sun, rain, snow,
        baseball, football, basketball, volleyball"""
    )
)
"""Nouns that, just before another noun, say what sort it is: a baby elephant is no baby."""

COATINGS = frozenset(_listed("covered, capped, filled, lined, topped, shaped, coloured, colored"))
"""Between two nouns, these make the first a description of the second: a snow covered slope."""

PLACE_PREPOSITIONS = frozenset(_listed("in, from, at, near, to, around, across"))


def _named(field: str, label: str, phrases: str, *values: str) -> dict[str, FieldIn]:
    return dict.fromkeys(_listed(phrases), FieldIn(label, field, values))


WEEKDAYS = _listed("Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday")
TIMES: dict[str, FieldIn] = {
    **_named("season", "in spring", "spring, springtime, spring time", "spring"),
    **_named("season", "in summer", "summer, summers, summertime, summer time", "summer"),
    **_named("season", "in autumn", "autumn, autumns, fall", "autumn"),
    **_named("season", "in winter", "winter, winters, wintertime, winter time", "winter"),
    **_named("time", "in the early morning", "early morning, early mornings, early in the morning", "early morning"),
    **_named("time", "in the morning", "morning, mornings", "early morning", "morning"),
    **_named("time", "in the afternoon", "afternoon, afternoons", "afternoon"),
    **_named("time", "in the evening", "evening, evenings", "evening"),
    **_named("time", "at night", "night, nights, nighttime, night time", "night"),
    **_named("time", "by day", "daytime, day time, by day, during the day", "morning", "afternoon"),
    **_named("daytype", "at the weekend", "weekend, weekends", "weekend"),
    **_named("daytype", "on a weekday", "weekday, weekdays", "weekday"),
    **{day.lower() + end: FieldIn(f"on a {day}", "weekday", (day,)) for day in WEEKDAYS for end in ("", "s")},
}
AMBIGUOUS_TIMES = frozenset(_listed("spring, fall, may, march, august, night"))
