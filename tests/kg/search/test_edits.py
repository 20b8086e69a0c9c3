from dataclasses import dataclass

from kg.search.edits import equivalent, parts_of
from kg.search.query import Entity, FieldIn, Link, Not, Query, Shows, all_of, any_of, entities
from ontology.vocabulary import builtin_vocabulary

CLASSES, RELATIONS = builtin_vocabulary().classes, builtin_vocabulary().relations


@dataclass(frozen=True)
class Coloured(Entity):
    colour: str = ""


def test_an_edit_keeps_the_fields_of_an_entity_that_it_does_not_know():
    hat = Coloured((CLASSES["Hat"],), colour="red")
    man = Coloured((CLASSES["Man"],), (Link((RELATIONS["wears"],), hat),), colour="pale")
    dog = Coloured((CLASSES["Dog"],), (Link((RELATIONS["chases"],), man),), colour="black")
    parts = parts_of(Query(Shows(dog)))
    kept = [entity for part in parts for tree in (part.condition, part.rest.condition) for entity in entities(tree)]
    assert len(parts) == 3
    assert {(entity.kinds, entity.colour) for entity in kept if entity.kinds} == {
        (one.kinds, one.colour) for one in (hat, man, dog)
    }


def test_trees_are_equivalent_only_if_they_ask_the_same():
    dog, cat = (Shows(Entity((CLASSES[name],))) for name in ("Dog", "Cat"))
    june, july, both = (FieldIn("", "month", values) for values in (("6",), ("7",), ("6", "7")))
    assert equivalent(Query(all_of([dog, any_of([july, june])])), Query(all_of([both, dog])))
    trees = [dog, cat, Not(dog), all_of([dog, cat]), any_of([dog, cat]), june, both, all_of([june, july])]
    assert all(equivalent(Query(one), Query(other)) == (one is other) for one in trees for other in trees)
