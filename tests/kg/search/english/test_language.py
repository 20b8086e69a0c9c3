"""Sentences as people type them, and what they are taken to mean."""

import pytest

from kg.reader import Reader
from kg.search.errors import SearchError
from kg.search.searcher import Searcher
from tests.kg.search.album import names
from tests.scenes import make_scene, write_library


def table(text):
    return [tuple(cell.strip() for cell in line.split("=>")) for line in text.strip().splitlines()]


UNDERSTOOD = """
    boy clutching a ball => boy holds ball
    cat perched on a chair => cat sits on chair
    kids riding bikes => child rides bicycle
    PHOTOS OF A Pérson RIDING the Horse! => person rides horse
    show me all pictures of my cat => cat
    animal on furniture => animal on furniture
    person holding something => person holds something
    person riding => person rides something
    mountain biking => looks like “mountain biking”, something rides bicycle
    horse riding => something rides horse
    a cake being cut => something cuts cake
    woman skiing in France => woman rides skis, in France
    anything but dogs => without dog
    around 2015 => around 2015
    winter 2018/2019 => in winter, from 2018 to 2019
    summer '19 => in summer, in 2019
    New Year’s Eve 2019 => at New Year's Eve 2019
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
    people walking in Paris => walking person, in Paris, France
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
    Ann's dog => with Ann Lee, dog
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
    20th century => in the 20th century
    dogs from the late nineteenth century => dog, in the late nineteenth century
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
    4-star photos => rated 4
    can you find pictures of dogs => dog
    do I have any photos of zebras? => zebra
    photos where you can see a dog => dog
    he's riding a horse => something rides horse
    dogs that arent on a bed => dog not on or in bed
    photos that have a dog in them => dog
    photos without people in them => without person
    a box with a cat in it => box, cat in box
    man holding her => man holds something
    a horse being ridden => something rides horse
    dog getting washed => something washes dog
    person standing in front of a building => standing person in front of building
    cat sitting on top of a car => sitting cat on car
    man sitting on the left of a woman => sitting man to the left of woman
    dog sitting in the back of a truck => dog sits in truck
    dog on the beach sunset => dog on beach, sunset
    vase sitting on a table => vase on table
    man holding a surf board => man holds surfboard
    icecream => ice cream
    twenty-five people => exactly 25 people
    under 5 people => at most 4 people
    a kite over two boats => kite above boat, exactly 2 boats
    two of my cats => exactly 2 cats
    a family of four => exactly 4 people
    two people, one wearing a hat => exactly 2 people, exactly 1 person wears hat
    two dogs or a cat => exactly 2 dogs or cat
    Ann alone => Ann Lee, exactly 1 person
    anyone but Ann => person, not with Ann Lee
    our trip to Spain => in Spain
    outside of Europe => not in Europe
    anywhere but Spain => not in Spain
    U.S.A. => in United States
    from Spain to France => in Spain or in France
    2018, 2019 => in 2018 or in 2019
    june july => in June or in July
    June and July 2019 => in June 2019 or in July 2019
    December or January 2020 => in December 2019 or in January 2020
    2015 or later => since 2015
    2015 and earlier => until 2015
    2015 or before, in Spain => until 2015, in Spain
    2015 or after 2020 => in 2015 or after 2020
    >2015 => after 2015
    since March => since March 2021
    before December => before December 2020
    since Monday => since 11 October 2021
    last Friday => on 8 October 2021
    Friday to Monday => from Friday to Monday
    this morning => in the morning, on 15 October 2021
    last night => in the evening or at night, since 14 October 2021
    this weekend => on the weekend of 10 October 2021
    a few years ago => from 2016 to 2019
    more than 5 years ago => before the last 5 years
    4/7/19 => on 4 July 2019
    in Spain or (a cat in France) => in Spain or (cat, in France)
    (no dogs) or (place:texas) => without dog or in Texas
    a horse, not (a man in a hat, in France) => horse, not (man wears hat, in France)
    a (black) cat or a dog => black cat or dog
    month:7 day:4 => in July, day “4”
"""

# In brackets is what a look decides of a thing.
BY_LOOK = """
    a pink dog => pink dog
    dog sleeping => sleeping dog
    a dog that is not black => not black dog
    a red or blue car => red or blue car
    man in a blue shirt => man wears blue shirt
    woman in red => woman wears red clothing
    a white woman => woman (“white woman”)
    man riding a brown horse or a bike => man rides brown horse or man rides bicycle
    swimming => something swimming
    black and white => black and white
    a black and white dog => black white dog
    blurry dogs => blurry, dog
    a dark room => room (“dark room”)
    pug => looks like “pug”
    pug on a couch => dog (“pug”) on or in couch
    eiffel tower => looks like “eiffel tower”
    fall colors => looks like “fall colors”
    beach without seaweed => beach, not (looks like “seaweed”)
    dog not yawning => dog, not (looks like “dog yawning”)
    un chien sans laisse => dog, not (looks like “laisse”)
    perro => dog
    playa sin gente ni perros => beach, without person, without dog
    trois enfants in Spain => exactly 3 children, in Spain
    две собаки без людей => exactly 2 dogs, without person
    Zwei kleine Hunde im Schnee => looks like “zwei kleine hunde im schnee”, exactly 2 dogs
    Hund am Strand ohne Menschen => looks like “hund am strand”, without person
    sur le dos du cheval => looks like “sur le dos du cheval”
    sin city => looks like “sin city”
    Donna => looks like “donna”
    old woman => elderly person (“old woman”)
    cloudy sky => looks like “cloudy sky”
    the one where the dog catches the frisbee => dog catches frisbee
    kids w/ ball => child, ball
    man with a grey beard => man (“man with a grey beard”)
    kids having fun => child (“kids having fun”)
    woman taking a photo => woman (“woman taking a photo”)
    man strolling along a street => man walks on street
    Hund am Strand in Spain 2019 => looks like “hund am strand”, in Spain, in 2019
    dog licking a baby => dog (“dog licking”), baby
    kids jumping => jumping child
    two slices of pizza => pizza (“two slices of pizza”)
    boy feeding a carrot to a horse => boy (“boy feeding”), carrot, horse
    man sitting in the shade => sitting man, looks like “shade”
    zebra facing the camera => zebra (“zebra facing the camera”)
    woman smiling at the camera => smiling woman (“woman at the camera”)
    man riding a black and white horse => man rides black white horse
    5 year old boy => boy (“5 year old boy”)
    number 9 bus => looks like “number 9 bus”
    late July 2019 => in July 2019
    a flying bird => flying bird
    grandma blowing out candles => person (“grandma”) blows candle
    girl feeding a horse carrots => girl feeds horse, carrot
    turkey sandwich => turkey, sandwich
    baby elephant => looks like “baby elephant”
    winter coat => coat (“winter coat”)
    a four-legged animal => looks like “four legged animal”
    Ann riding a horse => Ann Lee rides horse
    a bike ride => looks like “bike ride”
    riding boots => looks like “riding boots”
    plate with sliced bread => plate, bread (“sliced bread”)
    horse on a snow covered mountain => horse on mountain (“snow covered mountain”)
    a baseball player => looks like “baseball player”
    a sunny day at the beach => looks like “sunny day”, beach
    two glasses of wine => exactly 2 drinking glasses, wine
    cat on the kitchen table => cat on table (“kitchen table”)
    man with a beach umbrella => man, umbrella (“beach umbrella”)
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
    two dogs playing =>
    a red car => red car
    a pink car =>
    a car that is not red => cyclist, car
    "rusty car" =>
    vintage car => red car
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
    a dog in the US => dog chases, chases dog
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
    holiday in Spain => rider
    holiday =>
    cosy in Spain =>
    Saturday to Monday => stable
"""


@pytest.mark.parametrize(("sentence", "meaning"), table(UNDERSTOOD))
def test_a_sentence_is_understood(searcher, sentence, meaning):
    assert searcher.search(sentence, limit=0).understood == meaning


@pytest.mark.parametrize(("sentence", "meaning"), table(BY_LOOK))
def test_every_word_counts(searcher, sentence, meaning):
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
        ("orange cat", set(), set()),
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


def test_a_thing_is_offered_as_a_name_unless_it_stands_for_the_unnamed(tmp_path):
    scenes = [make_scene("party", ["Person"], people=("Person 1", "Unknown person", "Rose Lee", "Rose Ray"))]
    with Reader(write_library(tmp_path, scenes)) as reader:
        chips = Searcher(reader).search("person holding a rose").chips
    assert [reading.label for chip in chips for reading in chip.readings] == ["somebody named “rose”"]


@pytest.mark.parametrize(
    ("sentence", "total", "says"),
    [
        ("three trees", 1, "“tree” is found without a box and cannot be counted"),
        ("dog to the left of a tree", 1, "cannot be placed"),
        ("hund am strand", 0, "not read as English"),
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
        ("not (" * 4 + "dog" + ")" * 4, "parentheses 3 deep"),
    ],
)
def test_what_cannot_be_searched_is_refused_with_the_reason(searcher, sentence, says):
    with pytest.raises(SearchError, match=says):
        searcher.search(sentence)
