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
    "colour": "red, blue, black, white, green, yellow, brown",
    "garment": "shirt, jacket, hat, dress",
    "doing": "running, jumping, sitting, smiling, walking, sleeping",
    "adjective": "fluffy, rusty, wet, tiny, old, muddy, shiny, striped, wooden, happy, tired, elegant",
    "noun": "dog, cat, car, horse, boat, chair, bicycle, kids, woman, table",
    "name": """dachshund, eiffel tower, sunny day, fall colors, lasagne, yak, hammock, accordion, karate, bonfire,
        handstand, gondola, ukulele, origami, street art, piggyback, lava lamp, paella, totem pole, flamenco""",
    "scene": "on a beach, in a park, in the snow, in a kitchen, on a busy street, near a lake, in a garden",
    "foreign": "ein Hund, zwei Kinder, eine Frau mit Hut, ein alter Mann, drei Pferde, ein kleines Mädchen",
    "wo": "am Strand, im Schnee, auf der Wiese, in der Stadt, vor dem Haus, im Wald",
}
FORMS = {
    "relation": ["{who} {does}", "{who} {does}", "{who} {does} and {does}", "{who} to the left of {thing}"],
    "filter": ["{thing} {where}", "{thing} {where} {when}", "{who} {does} {when}", "{where} {when}"],
    "count": ["{number} {many}", "{number} {many} {when}"],
    "absence": ["{thing} without people", "{who} {does} without {many}", "{look} {many} without {thing}"],
    "attribute": ["{colour} {noun}", "{who} in a {colour} {garment}", "{who} {doing} {where}", "{noun} {doing}"],
    "open word": ["{name}", "{name} {where}", "{adjective} {noun}", "{adjective} {noun} {scene}", "{who} on a {name}"],
    "long": [
        "{who} in a {colour} {garment} is {does} {scene}",
        "{who} and a {adjective} {noun} are {doing} {scene} {when}",
        "{number} {many} and {thing} {scene}, with a {name} behind them",
        "{foreign} {wo}",
    ],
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
