import socket

import pytest

from kg.reader import Reader
from kg.reasoning import rule_runners
from kg.sparql.sandbox import Limits
from kg.writer import Writer
from ontology.errors import RuleError, SourceError
from tests.scenes import (
    ADDO,
    SEOUL,
    details,
    graph_of,
    make_scene,
    photos_matching,
    photos_where,
    reasoner_for,
    write_library,
)

SAFARI = """CONSTRUCT { ?photo tr:tag "safari" }
WHERE { ?photo a tr:Photo ; tr:depicts [ a tr:Zebra ] ; tr:takenIn [ rdfs:label "Africa"@en ] }
"""
# It settles on any photo without a zebra, so only the library's own photos can expose it.
COUNTS_FOREVER = """CONSTRUCT { ?photo tr:tag "counted" ; tr:count ?next }
WHERE { ?photo a tr:Photo OPTIONAL { ?photo tr:count ?n ; tr:depicts [ a tr:Zebra ] }
        BIND (COALESCE(?n + 1, 0) AS ?next) }"""

WILD, ZOO = make_scene("wild", ["Zebra"], places=ADDO), make_scene("zoo", ["Zebra"], places=SEOUL)
OTHERS = [make_scene(f"dog {n}", ["Dog"], taken="2021-07-04") for n in range(6)]


@pytest.fixture
def library(tmp_path):
    return write_library(tmp_path / "library", [WILD, ZOO, *OTHERS])


def reason(library, **options):
    with Writer(library) as writer:
        return writer.reason(**options)


def test_a_rule_applies_to_the_whole_library_and_is_withdrawn_with_its_file(library):
    before = graph_of(library)
    (library / "rules" / "safari.rq").write_bytes(b"\xef\xbb\xbf" + SAFARI.replace("\n", "\r\n").encode())
    (library / "rules" / "._safari.rq").write_bytes(b"\0\5\x16\7\xff")
    with Reader(library) as reader:
        assert reader.status()["needs_reason"]
        report = reason(library)
        assert (report.photos, report.changed) == (8, 1)
        assert photos_matching(reader, "safari") == {WILD.id}
        assert not reader.status()["needs_reason"]
        assert reason(library).photos == 0

        (library / "rules" / "safari.rq").unlink()
        assert reason(library).changed == 1
        assert photos_matching(reader, "safari") == set()
    assert graph_of(library) == before


def test_changed_ontology_is_applied_and_withdrawn(library):
    before = graph_of(library)
    (library / "ontology" / "mine.ttl").write_text("tr:Zebra rdfs:subClassOf tr:Striped . tr:Striped a owl:Class .")
    assert reason(library).changed == 2
    with Reader(library) as reader:
        assert photos_matching(reader, "striped") == {WILD.id, ZOO.id}
        assert photos_where(reader, "?photo tr:depicts [ a tr:Striped ]") == {WILD.id, ZOO.id}
    (library / "ontology" / "mine.ttl").unlink()
    reason(library)
    assert graph_of(library) == before


def test_an_interrupted_reason_resumes(library, monkeypatch):
    monkeypatch.setattr("kg.writer._TICK_SECONDS", 0)
    (library / "settings.json").write_text('{"home_hemisphere": "South"}')

    def interrupt(progress):
        if progress.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reason(library, on_progress=interrupt)
    with Reader(library) as reader:
        assert reader.status()["outdated"] == 5
        assert reason(library).photos == 5
        assert photos_where(reader, '?photo tr:season "winter"') == {scene.id for scene in OTHERS}


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("rules/bad.rq", b'# mine\r\nCONSTRUCT { ?p tr:tag "x" }\r\nWHERE { ?p a a a }\r\n', "bad.rq, line 3"),
        ("rules/bad.rq", COUNTS_FOREVER.encode(), "bad.rq: This rule never ends"),
        ("rules/bad.rq", SAFARI.encode("utf-16"), "bad.rq, line 1: The file is not UTF-8"),
        ("rules/safari.rq.txt", SAFARI.encode(), "Rename it to safari.rq"),
        ("ontology/bad.ttl", b"tr:A a owl:Class .\n\ntr:B a nope:Class .\n", "bad.ttl, line 3"),
        ("rules/safari.sparql", SAFARI.encode(), "must end in .rq"),
        ("ontology/safari.rq", SAFARI.encode(), "belongs in .*rules"),
        ("ontology/p.ttl", b"tr:home geo:lat 37,57 ; geo:long 126,98 ; tr:radius 200 .", "tr:home needs one geo:lat"),
        ("ontology/p.ttl", b"tr:home geo:lat 126.98 ; geo:long 37.57 ; tr:radius 200 .", "geo:lat: .* -90 to 90"),
        ("ontology/p.ttl", b"tr:home geo:lat 37.57 ; geo:lon 126.98 ; tr:radius 200 .", "one geo:long"),
        ("ontology/p.ttl", b"tr:home geo:lat 37.57 ; geo:long 126.98 ; tr:radius 1,500 .", "one tr:radius"),
        ("ontology/p.ttl", b'tr:home geo:lat 37.57 ; geo:long 126.98 ; tr:radius "200" .', "no quotes"),
        ("settings.json", b'{"home_hemisphere": "west"}', "settings.json: .* must be"),
    ],
)
def test_a_faulty_file_is_named_and_the_library_stays_as_it_was(library, file, content, message):
    before = graph_of(library)
    (library / file).write_bytes(content)
    with pytest.raises(SourceError, match=message):
        reason(library)
    assert graph_of(library) == before
    with Reader(library) as reader:
        status = reader.status()
        assert (status["problem"]["file"], status["needs_reason"]) == (file.split("/")[-1], False)
        assert photos_matching(reader, "counted") == set()


def test_a_rule_that_fails_on_a_new_photo_does_not_stop_the_ingest(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "bad.rq").write_text(COUNTS_FOREVER)
    (tmp_path / "rules" / "safari.rq").write_text(SAFARI)
    with Writer(tmp_path) as writer:
        writer.put([OTHERS[0], WILD])
        assert "bad.rq" in writer.problem
        writer.tick()
    with Reader(tmp_path) as reader:
        assert photos_where(reader, '?photo tr:tag "safari"') == {WILD.id}
        assert photos_where(reader, '?photo tr:tag "counted"') == {OTHERS[0].id}
        (tmp_path / "rules" / "bad.rq").unlink()
        reason(tmp_path)
        assert reader.status()["problem"] is None


def test_a_rule_that_takes_for_ever_is_stopped(monkeypatch):
    rule = """CONSTRUCT { ?a tr:tag 1 }
        WHERE { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i FILTER (STRLEN(CONCAT(STR(?c), STR(?f), STR(?i))) < 0) }"""
    monkeypatch.setattr(rule_runners, "LIMITS", Limits(seconds=2))
    with pytest.raises(RuleError, match=r"slow\.rq: This rule does not end"):
        details(WILD, rules={"slow": rule})


def test_service_is_refused_and_nothing_is_contacted():
    with socket.create_server(("127.0.0.1", 0)) as mock:
        mock.setblocking(False)
        rule = (
            f"CONSTRUCT {{ ?s ?p ?o }}\nWHERE {{ SERVICE <http://127.0.0.1:{mock.getsockname()[1]}/> {{ ?s ?p ?o }} }}"
        )
        with pytest.raises(RuleError, match=r"leak\.rq, line 2: SERVICE"):
            details(WILD, rules={"leak": rule})
        with pytest.raises(BlockingIOError):
            mock.accept()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("SELECT * { ?s ?p ?o }", "must be a CONSTRUCT"),
        ("DELETE WHERE { ?s ?p ?o }", "Only queries"),
        ("CONSTRUCT { ?a tr:with ?b } WHERE { ?a a owl:Class . ?b a owl:Class }", "over 10,000 facts"),
        ("CONSTRUCT { ?p tr:tag ?u } WHERE { ?p a tr:Photo BIND (STRUUID() AS ?u) }", "never ends"),
        ("CONSTRUCT { ?p tr:says <<( ?p a tr:Photo )>> } WHERE { ?p a tr:Photo }", "triple terms"),
    ],
)
def test_what_a_rule_may_not_do(rule, message):
    with pytest.raises(RuleError, match=message):
        details(WILD, rules={"mine": rule})


def test_rules_and_the_ontology_feed_each_other_in_any_order():
    rules = {
        "a": 'CONSTRUCT { ?p tr:tag "summer ride" } WHERE { ?p tr:season "summer" ; tr:depicts [ tr:on [] ] }',
        "b": "CONSTRUCT { ?x tr:rides ?y } WHERE { ?x a tr:Person . ?y a tr:Horse }",
        "c": "CONSTRUCT { ?p tr:month 7 } WHERE { ?p a tr:Photo }",
    }
    found = details(make_scene("ride", ["Person", "Horse"]), rules=rules)
    assert found["tags"] == ["summer ride"]
    assert [(r["predicate"], r["origin"]) for r in found["relations"]] == [("rides", "inferred")]


def test_a_rule_may_add_a_thing_as_a_blank_node():
    rule = "CONSTRUCT { ?p tr:depicts [ a tr:Party ] } WHERE { ?p tr:depicts [ a tr:Balloon ] }"
    found = details(make_scene("party", ["Balloon", "Balloon"]), rules={"party": rule})
    assert [thing["label"] for thing in found["things"]] == ["balloon", "balloon", "party"]
    assert "event" in found["things"][2]["classes"]


def test_a_file_of_the_same_name_replaces_a_built_in_rule():
    rule = 'CONSTRUCT { ?p tr:season "wet" } WHERE { ?p tr:month ?m FILTER (?m > 5) }'
    found = details(make_scene(taken="2021-07-04"), rules={"season": rule})
    assert [fact["value"] for fact in found["facts"] if fact["field"] == "season"] == ["wet"]


def test_a_rule_sees_one_photo_at_a_time():
    rule = "CONSTRUCT { ?p tr:tag ?id } WHERE { ?p a tr:Photo . ?any dcterms:identifier ?id }"
    with reasoner_for({"ids": rule}) as reasoner:
        for scene in (make_scene(str(number)) for number in range(40)):
            assert reasoner.derive(scene).graph.values["urn:triptych:tag"] == (scene.id,)


def test_an_ontology_too_deep_is_refused():
    ladder = "".join(f"tr:C{n} rdfs:subClassOf tr:C{n + 1} .\n" for n in range(5000))
    with pytest.raises(SourceError, match="limit"):
        reasoner_for(ontology=ladder)


def test_an_empty_file_switches_a_built_in_rule_off():
    assert details(make_scene(taken="2021-07-04"), rules={"season": "# We have no seasons.\n"})["season"] is None


def test_a_class_that_is_no_kind_of_thing_is_searched_as_a_tag(library):
    (library / "ontology" / "mine.ttl").write_text(
        """tr:Z rdfs:label "stripes" ; owl:equivalentClass
            [ owl:intersectionOf ( tr:Photo [ owl:onProperty tr:depicts ; owl:someValuesFrom tr:Zebra ] ) ] ."""
    )
    (library / "rules" / "undeclared.rq").write_text("CONSTRUCT { ?x a tr:BestFriend } WHERE { ?x a tr:Dog }")
    reason(library)
    with Reader(library) as reader:
        assert photos_matching(reader, "stripes") == {WILD.id, ZOO.id}
        assert photos_matching(reader, "best friend") == {scene.id for scene in OTHERS}
        assert reader.why(ZOO.id, "photo tag stripes")["premises"][0]["fact"] == "photo a Z"


def test_a_rule_may_name_a_place():
    rule = 'CONSTRUCT { ?p tr:takenIn [ rdfs:label "the zoo" ] } WHERE { ?p tr:folder "photos" }'
    assert details(ZOO, rules={"zoo": rule})["places"][:2] == ["the zoo", "Seoul"]


def test_a_rule_that_has_worked_and_fails_on_one_new_photo_keeps_its_facts_on_the_others(tmp_path):
    (tmp_path / "rules").mkdir()
    doubled = " ".join(f"BIND (CONCAT(?t{n}, ?t{n}) AS ?t{n + 1})" for n in range(3))
    (tmp_path / "rules" / "long.rq").write_text(f"CONSTRUCT {{ ?p tr:tag ?t3 }} {{ ?p dcterms:title ?t0 {doubled} }}")
    short, long = make_scene("short", title="a"), make_scene("long", title="a" * 2000)
    with Writer(tmp_path) as writer:
        writer.put([short, long])
        writer.tick()
        assert "long.rq" in writer.problem
    with Reader(tmp_path) as reader:
        assert photos_where(reader, "?photo tr:tag ?any") == {short.id}
        assert reader.photo(long.id)["title"] == "a" * 2000
