"""Runs the attribute model over the things of one photo's scene graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from ingest.models.attributes import thresholds
from ingest.models.attributes.caption import revised_caption
from ingest.models.attributes.features import Patches, PhotoFeatures
from ingest.models.attributes.garments import Outfits, choose_garments
from ingest.models.attributes.network import ANYWHERE, OWN_BOX, PARTS, AttributeNetwork, Queries
from ingest.models.attributes.pixels import photo_statistics
from ingest.models.attributes.scores import best_scores
from ingest.models.backbones.inputs import NetworkInputs
from ingest.models.backbones.siglip import AttentionPool
from kg.model.analysis import Analysis, Thing
from kg.model.attributes import Attributes, Garment, Scores, ThingAttributes
from ontology.vocabulary import builtin_vocabulary


class Describer:
    """Gives a photo its attributes. Safe to call from several threads at once."""

    def __init__(self, network: AttributeNetwork, pool: AttentionPool, version: str) -> None:
        self._network, self._pool, self._version = network, pool, version
        self._labels = network.labels
        self._rows = {kind: row for row, kind in enumerate(network.labels.classes)}

    @torch.inference_mode()
    def __call__(self, photo: NetworkInputs, tokens: Tensor, analysis: Analysis) -> Attributes:
        patches = Patches(tokens, torch.from_numpy(photo.embedder), photo.aspect)
        features = PhotoFeatures(patches, self._pool, self._network)
        boxed = [thing for thing in analysis.things if _area(thing) >= thresholds.SMALLEST_BOX]
        boxed = sorted(boxed, key=lambda thing: -_area(thing) * thing.score)[: thresholds.MOST_BOXES]
        tags = [thing for thing in analysis.things if not thing.box and thing.kind in self._rows][
            : thresholds.MOST_TAGS
        ]
        scores: dict[Thing, Scores] = defaultdict(dict, self._colours(features, analysis, boxed + tags))
        regions: dict[Thing, Tensor] = {}
        garments: dict[Thing, tuple[Garment, ...]] = {}
        if boxed:
            regions = dict(zip(boxed, features.embed(_corners(boxed)), strict=True))
            for thing, doings in self._doings(features, regions).items():
                scores[thing] = {**scores[thing], **doings}
            garments = self._garments(features, analysis, regions)
        kept = {thing: _quantised(regions[thing]) for thing in boxed[: thresholds.MOST_REGIONS]}
        things = tuple(
            ThingAttributes(thing.kind, thing.box, scores[thing], garments.get(thing, ()), kept.get(thing, b""))
            for thing in boxed + tags
        )
        kinds = self._network.photo_kind(photo_statistics(patches.pixels)).sigmoid()
        photo_kinds = best_scores(self._labels.photo_kinds, kinds)
        return Attributes(self._version, things, photo_kinds, revised_caption(analysis, things))

    def _colours(self, features: PhotoFeatures, analysis: Analysis, things: Sequence[Thing]) -> dict[Thing, Scores]:
        if not (things := [thing for thing in things if thing.kind in self._rows]):
            return {}
        # A scarf or a collar has no box, but its wearer has.
        wearing = [r for r in reversed(analysis.relations) if r.predicate == "wears"]
        wearers = {analysis.things[r.object]: analysis.things[r.subject] for r in wearing}
        queries = Queries(
            torch.tensor([self._rows[thing.kind] for thing in things]),
            _corners([thing if thing.box else wearers.get(thing, thing) for thing in things]),
            torch.tensor([OWN_BOX if thing.box else ANYWHERE for thing in things]),
        )
        vague = torch.tensor([[_area(thing) < thresholds.SMALLEST_CLEAR_BOX] for thing in things])
        logits = self._network.colour(*features.colour_inputs(queries))
        colours = (logits - thresholds.VAGUE_PLACE_COST * vague).sigmoid()
        return {thing: best_scores(self._labels.colours, row) for thing, row in zip(things, colours, strict=True)}

    def _doings(self, features: PhotoFeatures, regions: Mapping[Thing, Tensor]) -> dict[Thing, Scores]:
        names, applies = self._labels.doings, builtin_vocabulary().applies
        possible = {thing: [applies(name, thing.kind) for name in names] for thing in regions}
        if not (actors := [thing for thing in regions if any(possible[thing])]):
            return {}
        is_person = torch.tensor([float(actor.kind == "Person") for actor in actors])
        embeddings = torch.stack([regions[actor] for actor in actors])
        prominence = _prominence(actors, regions)
        logits = self._network.doing(*features.doing_inputs(_corners(actors), embeddings, is_person, prominence))
        shift = thresholds.MENTION_TO_DOING + thresholds.BACKGROUND_COST * prominence.log()
        doings = (logits + shift[:, None]).sigmoid()
        return {a: best_scores(names, row * torch.tensor(possible[a])) for a, row in zip(actors, doings, strict=True)}

    def _garments(
        self, features: PhotoFeatures, analysis: Analysis, regions: Mapping[Thing, Tensor]
    ) -> dict[Thing, tuple[Garment, ...]]:
        people = [thing for thing in regions if thing.kind == "Person" and _area(thing) >= thresholds.SMALLEST_DRESSED]
        if not (people := people[: thresholds.MOST_DRESSED]):
            return {}
        network, shape = self._network, (len(people), len(PARTS), -1)
        embeddings = torch.stack([regions[person] for person in people])
        inputs = features.garment_inputs(_corners(people), embeddings, _prominence(people, regions))
        mentioned = torch.cat([head(*inputs.worn) for head in network.worn], 1).view(shape).diagonal(dim1=1, dim2=2)
        classes = network.garment(*inputs.garment).sigmoid().view(shape)
        colours = network.colour(*inputs.colour).sigmoid().view(shape)
        outfits = Outfits(mentioned, classes, colours, inputs.boxes.view(shape))
        return dict(zip(people, choose_garments(outfits, self._labels, analysis), strict=True))


def _area(thing: Thing) -> float:
    return thing.box[2] * thing.box[3] if thing.box else 0.0


def _corners(things: Sequence[Thing]) -> Tensor:
    boxes = torch.tensor([thing.box or (0.0, 0.0, 1.0, 1.0) for thing in things])
    return torch.cat([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], 1)


def _prominence(things: Sequence[Thing], among: Mapping[Thing, Tensor]) -> Tensor:
    """Each one's area over that of the largest person or animal."""
    is_a = builtin_vocabulary().is_a
    rivals = [thing for thing in among if thing.kind == "Person" or is_a(thing.kind, "Animal")]
    return torch.tensor([_area(thing) for thing in things]) / max(map(_area, [*things, *rivals]))


def _quantised(vector: Tensor) -> bytes:
    return (vector * 127 / vector.abs().max()).round().to(torch.int8).numpy().tobytes()
