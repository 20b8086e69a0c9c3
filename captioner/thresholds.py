"""The cut-offs and bonuses that decide what a caption says. Their values are part of the captioner's version."""

MOST_TRIPLETS, MOST_RELATION_TRIPLETS = 15, 9

BEAMS, MOST_WORDS = 5, 18
WORD_BONUS = 0.4
"""Added for each word, since every word lowers a sentence's probability."""
NOUN_BONUS = 0.4
DOUBT_COST = 6.0
"""Taken off for naming a thing, times the square of the doubt that it is there."""

SMALLEST_BOX = 0.005
"""A box under this share of the photo shows too little to be described."""
BACKGROUND_SHARE = 0.25
"""A box under this share of the largest of its class may be left out of a count."""
LIKELY, SURE = 0.6, 0.8
LEAST_SENTENCE_SCORE = -9.0
THUMBNAIL_PIXELS = 128 * 128
"""A smaller picture gets a hedged caption."""
