import random

from kg.model.collections import Collection, Mark, name_key
from kg.model.stacks import Duplicates, Quality, stacks_of


def test_any_run_of_edits_orders_an_album_as_it_would_a_list():
    chance, album, expected = random.Random(0), Collection("a"), []
    for _ in range(2000):
        some = chance.sample("abcdefghijkl", chance.randint(1, 3))
        match chance.choice(["add", "add", "remove", *["move"] * 20]):
            case "add":
                album, expected = album.with_photos(some), list(dict.fromkeys(expected + some))
            case "remove":
                album, expected = album.without(set(some)), [photo for photo in expected if photo not in some]
            case "move" if set(some) <= set(expected):
                before = chance.choice([None, *expected[:2]])
                cut = expected.index(before) if before else len(expected)
                head, tail = ([p for p in part if p not in some] for part in (expected[:cut], expected[cut:]))
                album, expected = album.moved(some, before), head + some + tail
        assert list(album.photos) == expected
        assert list(album.photos.values()) == sorted(set(album.photos.values()) - {0})


def test_moving_a_photo_changes_no_other_rank():
    album = Collection("a").with_photos(map(str, range(1000)))
    assert dict(album.moved(["999"], "0").photos.items() - album.photos.items()).keys() == {"999"}


def test_names_differ_by_their_letters_and_not_by_how_they_were_typed():
    assert name_key("  Cafe\u0301  “Ann’s” ❤️") == name_key('CAFÉ "ann\'s" ❤')
    assert len({name_key(name) for name in ("Café", "Cafe", "2019/07", "2019-07", "❤", "🐕")}) == 6


def test_a_stack_is_led_by_the_users_choice_then_a_favourite_then_the_largest():
    qualities = {name: Quality(pixels, True, 1) for name, pixels in zip("abcd", (1, 2, 3, 4), strict=True)}
    chain = Duplicates((("a", "b"), ("b", "c"), ("c", "d")), qualities)

    def stacks(duplicates=chain, **marks):
        return ["".join(s) for s in stacks_of(duplicates, {m: dict.fromkeys(marks.get(m.name, ""), 1) for m in Mark})]

    assert stacks() == ["dcba"]
    assert stacks(TOP="a", FAVOURITE="b") == ["abdc"]
    assert stacks(HIDDEN="bc") == stacks(chain.bridging({"b", "c"})) == ["da"]
    assert stacks(UNSTACKED="c") == ["ba"]
    assert stacks(HIDDEN="abc") == []
