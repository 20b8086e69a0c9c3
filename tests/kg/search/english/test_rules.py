"""Every rule of the parser has an example that needs it, and the data that the rules read fits the ontology."""

from typing import get_args

import pytest

from kg.model.metadata import Place
from kg.reader import Reader
from kg.search.english.labels import label
from kg.search.english.own_names import OWN_NAMES
from kg.search.english.parse import parse
from kg.search.english.phrase import Role
from kg.search.english.place_names import PLACE_OR_NOT
from kg.search.english.prepositions import LINK_RULES
from kg.search.english.retagging import EXPANSIONS, NOUN_RULES, SMALL_WORD_RULES, VERB_RULES
from kg.search.english.second_senses import SECOND_SENSES
from kg.search.english.spelling import TYPO_OR_NOT
from kg.search.english.term_groups import GROUPS, POSTURES
from kg.search.english.word_lists import ACTIVITIES, ADJECTIVES, GRAMMAR, MODIFIERS, PEOPLE, TIMES, VAGUE_NOUNS
from kg.search.english.word_senses import SENSES
from kg.search.text import key_of
from ontology.vocabulary import builtin_vocabulary
from tests.kg.search.album import SCENES
from tests.scenes import make_scene, write_library

LISTS = [
    SENSES,
    PLACE_OR_NOT,
    OWN_NAMES,
    SECOND_SENSES,
    TYPO_OR_NOT,
    EXPANSIONS,
    NOUN_RULES,
    VERB_RULES,
    SMALL_WORD_RULES,
    LINK_RULES,
]
RULES = [rule for rules in LISTS for rule in rules.rules]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """The album, and the names of the user's own that some examples need."""
    own = [
        make_scene(
            "desk",
            ["Cat"],
            places=(Place("work", "spot", "Work"),),
            title="A picnic",
            people=("Rose Hill",),
            keywords=("Easter",),
            taken="2016-05-01",
        ),
        make_scene(
            "lawn", ["Cat"], places=(Place("garden", "spot", "The garden"),), keywords=("summer party", "Easter")
        ),
    ]
    with Reader(write_library(tmp_path_factory.mktemp("album"), [*SCENES, *own])) as opened:
        yield opened


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_decides_its_example(library_names, rule):
    parsed = parse(rule.example, library_names)
    assert label(parsed.query.condition) == rule.understood
    assert rule.name in parsed.trace


def test_no_two_rules_share_a_name():
    assert len({rule.name for rule in RULES}) == len(RULES)


def test_the_data_names_only_terms_of_the_ontology():
    vocabulary = builtin_vocabulary()
    named = {name for names in [*GROUPS.values(), *POSTURES.items(), *ACTIVITIES.values()] for name in names}
    assert named - vocabulary.classes.keys() - vocabulary.relations.keys() == set()


def test_the_word_lists_are_folded_and_their_roles_exist():
    words = [*GRAMMAR, *TIMES, *ACTIVITIES, *ADJECTIVES, *MODIFIERS, *PEOPLE, *VAGUE_NOUNS]
    assert [word for word in words if key_of(word) != word] == []
    assert set(GRAMMAR.values()) <= set(get_args(Role))
