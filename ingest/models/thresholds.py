"""The cut-offs that decide what goes into a scene graph. Their values are part of the scene graph's version."""

MOST_DETECTIONS = 32
FAINTEST_DETECTION = 0.08

MOST_CANDIDATE_BOXES, MOST_CANDIDATE_TAGS = 24, 40
FAINTEST_BOX_LOGIT, FAINTEST_TAG_LOGIT = -1.7, -4.6  # 0.15 and 0.01.

MOST_PAIRS, MOST_UNIONS, MOST_PROPOSALS = 260, 24, 400
FAINTEST_PROPOSAL_LOGIT = -8.5

MENTION_TO_PRESENCE = 0.8
"""Captions leave much out, so a fact is likelier than its mention. This is the difference, in logits."""
ACTIONS = (
    "carries catches cuts drinks eats hits holds kicks liesOn looksAt reads rides sitsOn swings talksOn throws worksOn"
)
"""The predicates that some training set labels completely, and only of people."""
CAPTION_WEIGHT_FOR_ACTIONS, CAPTION_WEIGHT_OTHERWISE = 0.15, 0.7
"""Between two boxes, the share of a relation's logit that comes from the caption-trained scorer."""

LIKELY_THING = 0.5
LIKELY_BOX = 0.6
"""Higher, because one stray box spoils a count."""
LIKELY_RELATION = 0.4
MOST_RELATIONS = 30
MOST_NEIGHBOURS = 4
MOST_HINTS = 70
FAINTEST_HINT = 0.015
