"""A change to the models' code must come with a decision on whether photos are analysed again."""

import ast
import hashlib
from pathlib import Path

import pytest

from ingest.models import versions

ROOT = Path(__file__).parents[3]
SCENE_GRAPH = [
    "ingest/models/scene_graph/*.py",
    *(f"ingest/models/backbones/{name}.py" for name in ("detr", "inputs", "resnet", "siglip")),
]
CAPTION = ["ingest/models/caption/*.py", "captioner/*.py"]


def tokens(node):
    """Its syntax tree, without what cannot change a result: comments, docstrings, annotations and imports."""
    if isinstance(node, ast.AST):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not (is_docstring or isinstance(node, ast.Import | ast.ImportFrom)):
            yield type(node).__name__
            for field, value in ast.iter_fields(node):
                if field not in ("annotation", "returns"):
                    yield from tokens(value)
    elif isinstance(node, list):
        for item in node:
            yield from tokens(item)
    elif node is not None:
        yield repr(node)


def digest(*sources):
    return hashlib.sha256(" ".join(tokens([ast.parse(source) for source in sources])).encode()).hexdigest()[:8]


@pytest.mark.parametrize(
    ("revision", "patterns", "recorded"),
    [("_SCENE_GRAPH_CODE", SCENE_GRAPH, (1, "0845d1a9")), ("_CAPTION_CODE", CAPTION, (1, "2e8fd37d"))],
)
def test_the_code_is_that_of_its_revision(revision, patterns, recorded):
    paths = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    now = getattr(versions, revision), digest(*(path.read_text("utf-8") for path in paths))
    assert now == recorded, (
        f"If the change can alter a result, raise {revision} in ingest/models/versions.py. "
        "Either way, record the revision and the new digest in this test."
    )


def test_a_number_counts_and_a_comment_does_not():
    code = "def sure(score):\n    return score > 0.5\n"
    assert digest(code) == digest('def sure(score: float) -> bool:\n    """Doc."""\n    return score > 0.5  # Why.\n')
    assert digest(code) != digest(code.replace("0.5", "0.6"))
