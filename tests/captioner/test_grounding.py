import pytest
import torch

from captioner.grounding import END, Grammar, WordMask
from captioner.lexicon import lexicon
from captioner.wording import sentence_of
from ingest.models.caption.inputs import referents_of
from kg.model.analysis import Thing
from ontology.vocabulary import builtin_vocabulary
from training.captions.tokens import words_in

WORDS = ["<end>", "<unknown>", "unicorn", *lexicon()]
GRAMMAR = Grammar(WORDS, torch.ones(len(WORDS), len(WORDS), dtype=torch.bool))


def boxed(kind, *finer, side=0.5):
    return Thing(kind, 0.9, (0, 0, side, side), tuple((name, 0.9) for name in finer))


def tag(kind):
    return Thing(kind, 0.9)


def may_say(caption, things):
    mask = WordMask(*(part[None] for part in GRAMMAR.word_mask(referents_of(things))))
    said, pending = torch.tensor([[[END]]]), torch.zeros(1, 1, dtype=torch.long)
    for word in torch.tensor([*map(WORDS.index, words_in(caption)), END]):
        if not GRAMMAR.permitted(mask, said, pending)[0, 0, word]:
            return False
        said, pending = torch.cat([said, word.view(1, 1, 1)], -1), GRAMMAR.pending_after(pending, word)
    return True


DOG, PERSON = boxed("Dog"), boxed("Person")


@pytest.mark.parametrize(
    ("things", "true", "false"),
    [
        ([DOG], "a dog runs", "a cat runs"),
        ([DOG], "a black animal", "a puppy"),
        ([DOG], "a dog", "a dog with a unicorn"),
        ([DOG], "a dog", "a hot dog"),
        ([boxed("TeddyBear")], "a teddy bear", "a bear"),
        ([PERSON], "a person walking", "a man walking"),
        ([boxed("Person", "Girl")], "a child", "a boy"),
        ([boxed("Person", "Man"), boxed("Person", "Woman")], "two people", "two men"),
        ([DOG], "a dog", "dogs"),
        ([DOG, DOG], "two black and white dogs", "three dogs"),
        ([DOG, DOG, DOG], "a group of dogs", "two dogs"),
        ([DOG, DOG, boxed("Dog", side=0.05)], "two dogs", "four dogs"),
        ([DOG, DOG, PERSON], "two dogs and a person", "two people and a dog"),
        ([DOG], "a black dog", "a black dog and a brown dog"),
        ([DOG, DOG], "a black dog and a brown dog", "a dog and a dog"),
        ([DOG], "a black and white dog", "a black and black dog"),
        ([DOG], "a dog jumps in the air", "jumps in the air"),
        ([tag("Flower")], "a yellow flower", "a yellow flowers"),
        ([PERSON, tag("Shirt")], "a person in a red shirt", "a person in a red"),
        ([tag("Tree")], "trees", "two trees"),
        ([tag("Lion")], "a lion", "lions"),
        ([PERSON, tag("Snow")], "a person on a snowy slope", "a person skiing"),
        ([PERSON, boxed("TennisRacket")], "a tennis player", "a baseball player"),
        ([boxed("Cat")], "an orange cat", "a cat with an orange"),
    ],
)
def test_a_caption_says_only_what_the_graph_supports(things, true, false):
    assert may_say(true, things)
    assert not may_say(false, things)


def test_the_lexicon_names_only_the_ontologys_classes():
    named = {name for entry in lexicon().values() for name in (*entry.names, *entry.needs)}
    assert named <= builtin_vocabulary().classes.keys()


def test_no_class_label_can_be_said_for_free():
    labels = {term.label.lower() for term in builtin_vocabulary().classes.values() if term.name != "Thing"}
    assert {label for label in labels if lexicon()[label].part != "noun"} == {"orange"}


@pytest.mark.parametrize(
    ("caption", "sentence"),
    [
        ("There is a guy on a grey sofa .", "A man on a gray couch."),
        ("an elephant, a television and a unicycle", "An elephant, a TV and a unicycle."),
        ("A black man holds an orange", "A man holds an orange."),
        ("2 kids under an umbrella", "Two children under an umbrella."),
    ],
)
def test_captions_come_back_in_the_ontologys_words(caption, sentence):
    assert sentence_of(words_in(caption)) == sentence
