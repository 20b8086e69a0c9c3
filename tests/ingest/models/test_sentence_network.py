import subprocess
import sys

import numpy as np

from ingest.models import sentence_network
from ingest.models.pretrained import ModelStore
from ingest.models.sentence_network import SentenceNetwork
from ingest.models.text_encoder import SiglipTextEncoder


def test_the_weights_for_a_cpu_without_vnni_give_nearly_the_same_vectors(monkeypatch):
    texts = ["pug", "hund am strand", "", "a boy eating a donut with pink sprinkles " * 20]
    usual = list(map(SiglipTextEncoder().encode, texts))
    monkeypatch.setattr(sentence_network, "_weight_limit", lambda: 63)
    assert np.vecdot(usual, list(map(SentenceNetwork(ModelStore()), texts))).min() > 0.999


def test_a_sentence_is_encoded_without_torch():
    program = """
import sys
from ingest.models.text_encoder import SiglipTextEncoder
print(len(SiglipTextEncoder().encode("a rusty car")), "torch" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["768", "False"]
