"""Sentences as people type them, and what they are taken to mean."""

import pytest

from kg.search.errors import SearchError
from tests.search.album import names


def table(text):
    return [tuple(cell.strip() for cell in line.split("=>")) for line in text.strip().splitlines()]


UNDERSTOOD = """
    kids riding bikes => child rides bicycle
    PHOTOS OF A Pérson RIDING the Horse! => person rides horse
    show me all pictures of my cat => cat
    animal on furniture => animal on furniture
    person holding something => person holds something
    person riding => person rides something
    mountain biking => something rides bicycle
    horse riding => something rides horse
    a cake being cut => something cuts cake
    woman skiing in France => woman rides skis, in France
    grandma blowing out candles => person blows candle
    a sunny day at the beach => beach
    dog licking a baby => dog, baby
    anything but dogs => without dog
    around 2015 => around 2015
    winter 2018/2019 => in winter, from 2018 to 2019
    summer '19 => in summer, in 2019
    New Year’s Eve 2019 => in December, on day 31, in 2019
    riding a horse => something rides horse
    a horse ridden by a woman => woman rides horse
    a horse that is being ridden by a woman in a hat => woman rides horse and wears hat
    person wearing a hat and riding a horse => person wears hat and rides horse
    a person who is wearing a hat, scarf and gloves => person wears hat and wears scarf and wears glove
    a man in a hat => man wears hat
    man with a hat => man has hat
    man with a dog => man, dog
    man on the phone => man uses phone
    dog chasing a man riding a bike => dog chases man riding bicycle
    man riding a horse wearing a hat => man rides horse and wears hat
    woman holding a baby in a hat => woman holds baby wearing hat
    man and woman sitting on a bench => man sits on bench, woman sits on bench
    a dog and a man riding a bike => dog, man rides bicycle
    man riding a horse and woman holding an umbrella => man rides horse, woman holds umbrella
    person holding and eating a pizza => person eats pizza and holds pizza
    table with a cat sitting on it => table, cat sits on table
    two dogs chasing each other => exactly 2 dogs chasing dog
    girl on a swing => girl on or in swing
    man swings a bat => man swings baseball bat
    dog on beach at sunset => dog on beach and at sunset
    person riding on a beach => person rides something and on beach
    people walking in Paris => person, in Paris, France
    cats or dogs => cat or dog
    person riding a horse or a bike => person rides horse or bicycle
    person riding or feeding a horse => person rides or feeds horse
    person wearing a hat or riding a horse => person wears hat or person rides horse
    a dog on a beach or a cat on a table => dog on beach or cat on table
    dog in Spain or France => dog, in Spain or in France
    dog in Spain or cat in France => (dog, in Spain) or (cat, in France)
    in Spain, France and Turkey => in Spain or in France or in Turkey
    Spain and France => in Spain or in France
    a dining table without people => dining table, without person
    dining table with no people => dining table, without person
    beach without cars or people => beach, without car or person
    beach without cars, dogs and people => beach, without car, without dog, without person
    neither cats nor dogs => without cat or dog
    dog -cat => dog, without cat
    nobody => without person
    an empty beach => without person, beach
    no cars on the street => without car on or in street, street
    a table with no food on it => table, without food on table
    person not wearing a helmet => person not wearing helmet
    a person who isn't wearing a helmet => person not wearing helmet
    person wearing no hat => person not wearing hat
    not in Spain => not in Spain
    woman alone => woman, exactly 1 person
    two dogs => exactly 2 dogs
    a single dog => exactly 1 dog
    at least three dogs => at least 3 dogs
    3+ dogs => at least 3 dogs
    more than two people but no dogs => at least 3 people, without dog
    fewer than 3 people => at most 2 people
    two or three cats => 2 to 3 cats
    a group of people => at least 3 people
    a pair of skis => skis
    person holding two cups => person holds cup, exactly 2 cups
    a person to the left of a car => person to the left of car
    dog right of the cat => dog to the right of cat
    baby elephant => elephant
    5 year old boy => boy
    man riding a black and white horse => man rides horse
    a flying bird => bird
    woman smiling at the camera => woman
    winter coat => coat
    Ann's dog => with Ann Lee, dog
    Ann riding a horse => with Ann Lee, person rides horse
    beach in Spain in summer 2019 => beach, in Spain, in summer, in 2019
    kids at the beach in the USA => child at beach, in United States
    dogs at night => dog, at night
    sunday morning => on a Sunday, in the morning
    before 2010 => before 2010
    July 2019 => in July 2019
    jul 4th, 2019 => on 4 July 2019
    the 4th of July 2019 => on 4 July 2019
    2019-07-04 => on 4 July 2019
    7/25/2019 => on 25 July 2019
    July 4-10, 2019 => from 4 July 2019 to 10 July 2019
    between 2010 and 2015 => from 2010 to 2015
    2010–15 => from 2010 to 2015
    from 2015 onwards => since 2015
    photos from 2015 => in 2015
    November to February 2020 => from November 2019 to February 2020
    2019 and 2021 => in 2019 or in 2021
    the 1990s => in the 1990s
    late '90s => in the late 1990s
    last year => in 2020
    last December => in December 2020
    two years ago => in 2019
    last summer => in summer, from September 2020 to August 2021
    dogs before summer 2019 => dog, before June 2019–August 2019
    since the winter of 2019 => since December 2018–February 2019
    after last summer => after June 2021–August 2021
    between spring 2018 and fall 2019 => from March 2018–May 2018 to September 2019–November 2019
    taken with an iphone 12 => taken with Apple iPhone 12
    4 stars or more => rated 4 to 5
"""

FOUND = """
    dog chasing person => dog chases
    person chasing dog => chases dog
    person chased by a dog => dog chases
    person wearing a hat and riding a horse => rider
    person on a bike => cyclist
    animal on furniture => cat
    dog at the beach => two dogs
    a dining table without people => table
    two dogs playing => two dogs
    at least two dogs => two dogs, three dogs
    exactly two people => stable, bench
    a person to the left of a car => cyclist
    a person to the right of a car =>
    man and woman sitting on a bench => bench
    malaga => rider
    IZMIR => cat, table
    Europe in summer 2019 => rider, two dogs
    Paris, Texas => dog chases
    dog in Nice => two dogs
    a nice dog in the US => dog chases, chases dog
    zebra in South Africa in spring => zebra
    before 2010 => dog chases, chases dog
    2009 => dog chases
    around 2010 => dog chases
    July 2009 =>
    after June 2008, before 2012 => dog chases
    in July => rider, cyclist
    July 4 => rider
    last summer => cyclist
    morning => rider, red car, zebra
    canon => rider
    rated 3 or more => rider, stable
    summer trip => rider
    folder:trip => rider
    IMG_0042.jpg => table
    Ann and Bob => bench
    Ann without Bob => rider
    wedding => cat
    cosy => cat, three dogs
    keyword:cosy => cat
    zurich => three dogs
    café => three dogs
    thing:café =>
    cosy cafe zurich => three dogs
    "vintage car" => red car
    "car vintage" =>
    car without "vintage" => cyclist, car
    unicorn =>
    grandma =>
    a bench without grandma => bench
    beach in Narnia =>
    person riding a yak =>
    🐶 =>
"""


@pytest.mark.parametrize(("sentence", "meaning"), table(UNDERSTOOD))
def test_a_sentence_is_understood(searcher, sentence, meaning):
    assert searcher.search(sentence, limit=0).understood == meaning


@pytest.mark.parametrize(("sentence", "expected"), table(FOUND))
def test_a_sentence_finds_its_photos(searcher, sentence, expected):
    results = searcher.search(sentence)
    assert set(names(results.results, match=True)) == set(filter(None, expected.split(", ")))
    assert results.total == len(names(results.results, match=True))


@pytest.mark.parametrize(
    ("sentence", "likelier", "other"),
    [
        ("Turkey", {"cat", "table"}, {"dinner"}),
        ("a turkey", {"dinner"}, {"cat", "table"}),
        ("dog in georgia", {"three dogs"}, {"chases dog"}),
        ("paris", {"stable", "cyclist"}, {"dog chases"}),
        ("orange", {"table"}, set()),
        ("orange cat", {"cat"}, set()),
        ("spring", {"stable", "zebra"}, set()),
        ("07/04/2019", set(), {"rider"}),
    ],
)
def test_an_ambiguous_word_gets_its_likelier_reading_and_a_switch(searcher, sentence, likelier, other):
    results = searcher.search(sentence)
    [reading] = [reading for chip in results.chips for reading in chip.readings]
    switched = searcher.search(reading.query)
    assert set(names(results.results, match=True)) == likelier
    assert set(names(switched.results, match=True)) == other
    assert switched.understood != results.understood


@pytest.mark.parametrize(
    ("sentence", "left"),
    [
        (
            "person wearing a hat and riding a horse",
            ["wearing a hat and riding a horse", "person riding a horse", "person wearing a hat"],
        ),
        ("dog in Spain or France", ["in Spain or France", "dog in France", "dog in Spain"]),
        ("beach without cars and people", ["without cars and people", "beach without people", "beach without cars"]),
        ("a red car in 2015", ["in 2015", "a car in 2015", "a red car"]),
        ("dogs, cats or horses", [""]),
        (
            "man in a hat, scarf and gloves",
            [
                "in a hat, scarf and gloves",
                "man in scarf and gloves",
                "man in a hat and gloves",
                "man in a hat and scarf",
            ],
        ),
    ],
)
def test_each_chip_can_be_taken_out(searcher, sentence, left):
    assert [chip.without for chip in searcher.search(sentence).chips] == left


@pytest.mark.parametrize(
    ("sentence", "total", "says"),
    [
        ("a red vintage car", 3, "“red”, “vintage”"),
        ("three trees", 1, "“tree” is found without a box and cannot be counted"),
        ("dog to the left of a tree", 1, "cannot be placed"),
        ("a person without a red car", 6, "“red”, so what it describes is ruled out"),
        ("unicorn", 0, "“unicorn”"),
    ],
)
def test_what_the_graph_cannot_check_is_said(searcher, sentence, total, says):
    results = searcher.search(sentence)
    [note] = results.notes
    assert results.total == total and says in note


@pytest.mark.parametrize(
    ("sentence", "says"),
    [
        ("dog " * 200, "limit is 500"),
        ("dog " * 61, "60 words"),
        ("31 February 2019", "no day 31"),
        ("thing:unicorn", "no thing called"),
        ("date:soon", "not a date"),
        ("dog" + " on a bed" * 13, "12 relations"),
        ("man" + " who hugs a man" * 4, "3 deep"),
    ],
)
def test_what_cannot_be_searched_is_refused_with_the_reason(searcher, sentence, says):
    with pytest.raises(SearchError, match=says):
        searcher.search(sentence)
