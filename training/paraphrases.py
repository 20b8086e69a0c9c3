"""Rebuilds search's table of verbs that mean one of the ontology's relations, such as "clutching" for "holds".

python -m training.paraphrases DATA --cache DIR

A verb is taken if MiniLM and a model-labelled list agree on its relation. Alone, MiniLM takes verbs that are only
related, as "licking" is to "kissing". What it proposes for the training captions' other verbs is printed.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch

from kg.search.english.dictionary import frequency, is_english
from kg.search.english.inflection import verb_forms
from kg.search.english.lexicon import PARAPHRASES_FILE, Lexicon, is_preposition
from ontology.vocabulary import builtin_vocabulary
from training.look_references import all_training_captions
from training.word_vectors import WordVectors

LEAST_USES = 2
LEAST_COSINE = 0.5
NEAREST = 3
LABELLED = {
    "attachedTo": "fasten to, fix to, chain to, strap to, connect to",
    "bites": "nibble on, nibble, gnaw on, gnaw, nip at, bite into, bite on, chomp on",
    "carries": "bring, lug, haul, tote",
    "catches": "retrieve, snag, intercept",
    "chases": "pursue, race after, sprint after, go after, dash after",
    "climbs": "ascend, clamber up, clamber over, scramble up, climb over, climb onto, climb down",
    "cuts": "carve, cut up, cut into, slice up, slice into, chop up",
    "drinks": "gulp, swig, sip on, sip from, lap up, slurp",
    "drivesOn": "speed along, speed down, drive across, drive up, cruise down",
    "eats": "devour, munch, munch on, snack on, feast on, dine on, consume, gobble, tuck into",
    "fights": "spar with, grapple with, tussle with, scuffle with, brawl with",
    "fliesIn": "glide through, soar through, soar in, fly across, hover in",
    "hangsFrom": "dangle from, hang off, dangle off",
    "hits": "whack, smack, swat",
    "holds": "clutch, grasp, clasp, cradle, brandish, hold out, lift, lift up, cling to",
    "hugs": "snuggle with, snuggle, cuddle with, cuddle up with, cuddle up to",
    "jumpsInto": "plunge into, hop into, leap in, dive in",
    "jumpsOff": "leap from, dive off, dive from, hop off",
    "jumpsOn": "hop on, jump onto, leap onto, leap on, pounce on",
    "jumpsOver": "hop over, vault over, bound over, jump across, leap across",
    "kisses": "smooch",
    "leansOn": "lean over, lean upon, rest against, prop against",
    "liesOn": "lounge on, lounge in, rest in, recline on, recline in, stretch out on, curl up on, curl up in",
    "looksAt": "inspect, look into, observe, examine, peer at, peer into, glance at, admire, gaze into, look down at, "
    "look up at, look out at, stare into",
    "pets": "caress, tickle",
    "playsIn": "frolic in, romp in, romp through, splash around in, play around in",
    "playsWith": "toy with, play around with, fiddle with",
    "pulls": "tug on, tug at, pull on, yank",
    "pushes": "shove",
    "reads": "peruse, leaf through, flip through",
    "rides": "rollerskate on, straddle, gallop on",
    "runsIn": "dash through, sprint through, race through, trot through, jog through, jog in, bound through, run into",
    "runsOn": "jog on, jog along, jog down, sprint across, sprint down, sprint on, dash across, trot along, run up",
    "sitsOn": "sit atop, sit upon, perch atop, sit astride",
    "standsOn": "stand atop, stand upon, balance on",
    "swimsIn": "swim across, swim around in",
    "talksOn": "chat on",
    "talksTo": "converse with, speak with, chat to",
    "throws": "hurl, fling, lob, chuck",
    "touches": "rub, poke, nudge",
    "walksIn": "backpack through, stroll through, stroll in, trek through, wander through, wander in, trudge through",
    "walksOn": "stroll along, stroll down, stroll on, walk up, walk over, hike along, hike on, hike up, stride along",
    "washes": "wipe, rinse, bathe",
    "wears": "put on, try on",
    "worksOn": "mend, tinker with",
}
"""Model-labelled: the relation is true whenever the verb is, and a photo shows little more than that."""
_PREPOSITIONS = "on|in|at|into|over|through|across|along|with|to|from|off|against"
_VERB = re.compile(rf"\b([a-z]{{2,}}ing)( (?:{_PREPOSITIONS}))? (?:an?|the|his|her)\b")
_HEADER = "# More verbs for each relation. Written by `python -m training.paraphrases`.\n"
_FRAMES = ("{} it", "a man {} something")


def verbs_in(captions: list[str], lexicon: Lexicon) -> dict[str, str]:
    """The plain form of each "-ing" phrase that has an object and that the ontology lacks."""
    uses = Counter(match.groups("") for caption in captions for match in _VERB.finditer(caption))
    found = {}
    for (verb, preposition), count in sorted(uses.items()):
        stems = [
            stem for stem in (verb[:-3], f"{verb[:-3]}e", verb[:-4]) if is_english(stem) and verb in verb_forms(stem)
        ]
        if stems and count >= LEAST_USES and {verb, verb + preposition}.isdisjoint(lexicon.phrases):
            found[verb + preposition] = max(stems, key=frequency) + preposition
    return found


def nearest_relations(verbs: list[str], lexicon: Lexicon, vectors: WordVectors) -> Iterator[list[str]]:
    """For each "-ing" phrase, the relations whose words are near it, nearest first."""
    known = [key for key, term in lexicon.verbs.items() if key.split()[0].endswith("ing") and not is_preposition(term)]
    cosines = torch.zeros(len(verbs), len(known))
    for frame in _FRAMES:
        new, old = (vectors.minilm([frame.format(phrase) for phrase in phrases]) for phrases in (verbs, known))
        cosines += new @ old.T / len(_FRAMES)
    for row in cosines:
        near = (known[at] for at in row.argsort(descending=True) if row[at] > LEAST_COSINE)
        yield list(dict.fromkeys(lexicon.verbs[key].name for key in near))[:NEAREST]


def _participle(verb: str) -> str:
    return max((form for form in verb_forms(verb) if form.split()[0].endswith("ing")), key=len)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/")
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    lexicon, vectors = Lexicon(builtin_vocabulary(), paraphrases={}), WordVectors(options.cache)
    labelled = {verb: name for name, verbs in LABELLED.items() for verb in verbs.split(", ")}
    used = verbs_in([text for texts in all_training_captions(options.data / "train") for text in texts], lexicon)
    verbs = {_participle(verb): verb for verb in labelled} | used

    table = defaultdict(list)
    for verb, near in zip(verbs.values(), nearest_relations(list(verbs), lexicon, vectors), strict=True):
        if labelled.get(verb) in near:
            table[labelled[verb]].append(verb)
        elif verb in labelled or near:
            print(f"{verb}: labelled {labelled.get(verb)}, proposed {', '.join(near)}")
    lines = [f"{name} = {json.dumps(sorted(table[name]))}\n" for name in sorted(table)]
    PARAPHRASES_FILE.write_text("".join([_HEADER, *lines]), encoding="utf-8")


if __name__ == "__main__":
    main()
