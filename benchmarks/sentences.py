"""A seeded mix of search sentences for the synthetic library."""

from __future__ import annotations

import itertools
import random
import re

PAGE = 120
"""Results, as the app asks for them."""

_WORDS = {
    "who": "a person, a person, a man, a woman, a child",
    "does": """riding a bicycle, riding a horse, wearing a hat, wearing a shirt, wearing clothing, holding a cup,
        holding something, sitting on a chair, on furniture, in the water, on the grass, on a beach, next to a car,
        eating food, under a tree, next to an animal, in front of a building, catching a ball, in the snow""",
    "thing": "a dog, a cat, a car, a dining table, an animal, a vehicle, food, furniture, a bicycle, a horse, a boat",
    "many": "people, people, dogs, cars, chairs, cups, animals",
    "number": "exactly two, exactly three, at least two, at least four, at most three",
    "where": "in Spain, in France, in Italy, in Europe, in Japan, in Germany",
    "when": "in summer, in winter, in 2019, before 2010, in July 2023, between 2015 and 2020, in the morning",
    "look": "red, old, small, cosy",
}
FORMS = {
    "relation": ["{who} {does}", "{who} {does}", "{who} {does} and {does}", "{who} to the left of {thing}"],
    "filter": ["{thing} {where}", "{thing} {where} {when}", "{who} {does} {when}", "{where} {when}"],
    "count": ["{number} {many}", "{number} {many} {when}"],
    "absence": ["{thing} without people", "{who} {does} without {many}", "{look} {many} without {thing}"],
}


def sentences(count: int, seed: int) -> list[tuple[str, str]]:
    """Each kind in turn, and no sentence twice, so that no answer comes whole from a cache."""
    rng, found = random.Random(seed), dict[str, str]()
    for kind in itertools.cycle(FORMS):
        while len(found) < count:
            form = rng.choice(FORMS[kind])
            text = re.sub(r"{(\w+)}", lambda slot: rng.choice(_WORDS[slot[1]].split(",")).strip(), form)
            if text not in found:
                found[text] = kind
                break
        else:
            break
    return [(kind, text) for text, kind in found.items()]
