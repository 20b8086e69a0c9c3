"""The cut-offs of the attribute model. Their values are part of its version."""

MOST_BOXES, MOST_TAGS, MOST_DRESSED, MOST_REGIONS = 8, 8, 5, 4
"""How many of a photo's things are described, how many people get garments, and how many boxes keep a vector."""
SMALLEST_BOX, SMALLEST_DRESSED = 0.001, 0.008
"""Shares of the photo. A patch is 0.005."""
FAINTEST_SCORE, MOST_SCORES = 0.05, 6
FAINTEST_GARMENT = 0.15

SHARPENING = 2.0
"""The locator spreads over a thing's whole box. Its surest patches hold less of the background."""
VAGUE_PLACE_COST, SMALLEST_CLEAR_BOX = 0.8, 0.005
"""Taken off the colours' logits of a thing with no box or a tiny one, since they may be those of its surroundings."""
BACKGROUND_COST = 0.5
"""Times the log of its share of the largest actor's area, added to a doing's logit. Bystanders seldom join in."""

# Captions leave much out, so a fact is likelier than its mention. These are the differences, in logits.
MENTION_TO_DOING, MENTION_TO_GARMENT = 0.6, 3.0
SCENE_GRAPH_WEIGHT, GARMENT_OFFSET = 0.5, 0.5
"""The share of a garment's logit that comes from the scene graph's `wears`, and what is then added."""
UNSEEN_GARMENT = 0.008
"""The scene graph's score for what it has not even a hint of."""

KEPT_COLOUR, ADDED_COLOUR = 0.6, 0.85
"""How likely a colour must be to stay in a caption, and to come into one."""
DOUBTFUL_DOING, LIKELY_DOING = 0.35, 0.55
"""A caption's verb under the first gives way to one over the second."""
