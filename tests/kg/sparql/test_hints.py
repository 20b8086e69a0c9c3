import pytest

from kg.sparql.hints import MOST_HINTS, hints
from triptych import Library


@pytest.fixture
def hints_for(reader):
    with reader.view() as view:
        yield lambda query, empty=True: hints(query, view.store, empty=empty)


@pytest.mark.parametrize(
    ("query", "empty", "ending"),
    [
        ("ASK { ?x a tr:dog }", True, "no term tr:dog. Did you mean tr:Dog?"),
        ("SELECT (COUNT(*) AS ?n) { ?x tr:depcits ?y }", False, "Did you mean tr:depicts?"),
        ("PREFIX t: <urn:triptych:> ASK { ?x a t:Horses }", True, "Did you mean tr:Horse?"),
        ("ASK { ?x a <urn:triptych:Qqq> }", True, "no term tr:Qqq."),
        ('SELECT (COUNT(*) AS ?n) { ?x tr:takenIn [ rdfs:label "Paris" ] }', False, 'Write "Paris"@en.'),
        ("ASK { ?x rdfs:label ?name FILTER (?name = 'Paris') }", True, "Write 'Paris'@en."),
        ('ASK { ?x ?p "Canon EOS 6D"@en }', True, "Write it without one."),
        ("ASK { ?x a <Dog> }", True, "written like tr:Dog."),
    ],
)
def test_what_can_match_nothing_gets_a_hint(hints_for, query, empty, ending):
    [hint] = hints_for(query, empty)
    assert hint.endswith(ending)


@pytest.mark.parametrize(
    "query",
    [
        'ASK { ?x a tr:Zebra ; rdfs:label "Paris"@en, "Atlantis", "tr:Nope" } # tr:Nope',
        'ASK { ?x rdfs:label ?name FILTER (STR(?name) = "Paris") }',
        "PREFIX tr: <http://example.org/> ASK { ?x a tr:Nope }",
        "CONSTRUCT { ?x tr:madeUp true } WHERE { GRAPH tr:ontology { ?x a owl:Class } }",
        "BASE <urn:triptych:> ASK { ?x a <Dog> }",
    ],
)
def test_a_sound_query_gets_none_even_if_it_finds_nothing(hints_for, query):
    assert hints_for(query) == ()


def test_hints_are_few(hints_for):
    assert len(hints_for(f"ASK {{ ?x a {', '.join(f'tr:No{n}' for n in range(5000))} }}")) == MOST_HINTS


def test_python_warns(reader):
    with Library(reader.layout.root) as library, pytest.warns(UserWarning, match="Did you mean tr:Dog"):
        assert library.sparql("SELECT * { ?x a tr:Dogs }") == []
