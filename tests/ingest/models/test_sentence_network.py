import subprocess
import sys

import numpy as np

from ingest.models.onnx_runtime import session_of
from ingest.models.pretrained import SIGLIP, ModelStore
from ingest.models.sentence_graph import Transformer
from ingest.models.sentence_network import SentenceNetwork


def test_the_weights_for_a_cpu_without_vnni_give_nearly_the_same_vectors():
    texts = ["pug", "hund am strand", "", "a boy eating a donut with pink sprinkles " * 20]
    network = SentenceNetwork(ModelStore())
    usual = list(map(network, texts))
    network._session = session_of(Transformer(ModelStore().file(SIGLIP), 64, 63).model())
    assert np.vecdot(usual, list(map(network, texts))).min() > 0.999


def test_a_sentence_is_encoded_without_torch():
    program = """
import sys
from ingest.models.text_encoder import SiglipTextEncoder
print(len(SiglipTextEncoder().encode("a rusty car")), "torch" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["768", "False"]
