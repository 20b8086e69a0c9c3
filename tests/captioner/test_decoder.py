from itertools import product

import pytest
import torch

from captioner.beam import UNKNOWN, BeamSettings, beam_search
from captioner.binding import ROLES
from captioner.decoder import DecoderConfig, SceneBatch
from captioner.grounding import END, Grammar
from training.captions.variants import VARIANTS

WORDS = ["<end>", "<unknown>", "a", "dog", "runs"]
GRAMMAR = Grammar(WORDS, torch.ones(5, 5, dtype=torch.bool))


def decoder_of(variant):
    torch.manual_seed(0)
    decoder = VARIANTS[variant](DecoderConfig(len(WORDS), 6, 7, 8, hidden=12, filler=4)).eval()
    for weight in decoder.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return decoder


def scenes_of(*counts):
    present = torch.arange(max(counts)) < torch.tensor(counts)[:, None]
    return SceneBatch(
        torch.randn(*present.shape, 3, 6), present, torch.randn(len(counts), 7), torch.rand(len(counts), 8)
    )


def torch_lstm(ours, constant=None):
    """PyTorch's own cell with our weights. It orders its gates input, forget, candidate, output."""
    order = torch.arange(48).view(4, 12)[[0, 1, 3, 2]].flatten()
    inputs, recurrent = ours.gates.weight[:, :-12], ours.gates.weight[:, -12:]
    if constant is not None:
        inputs = torch.cat([inputs[:, :12], constant, inputs[:, 12:]], 1)
    cell = torch.nn.LSTMCell(inputs.shape[1], 12)
    weights = {"weight_ih": inputs, "weight_hh": recurrent, "bias_ih": ours.gates.bias, "bias_hh": torch.zeros(48)}
    cell.load_state_dict({name: weight[order] for name, weight in weights.items()})
    return cell


@pytest.mark.parametrize("variant", ["tdbu", "stdbu"])
@torch.no_grad()
def test_decoder_follows_the_papers_equations(variant):
    d, scenes, words = decoder_of(variant), scenes_of(3), torch.tensor([[0, 2, 3, 4]])
    fillers, s_e = d.fill(scenes.triplets[0]), scenes.s_e[0]
    s = torch.stack([sum(map(torch.outer, triplet, ROLES)).flatten() for triplet in fillers])
    v_bar = scenes.v[0] if variant == "tdbu" else fillers.flatten(1).mean(0)
    lstm_1, lstm_2 = torch_lstm(d.LSTM_1, d.W_v.weight), torch_lstm(d.LSTM_2)
    h1 = c1 = h2 = c2 = torch.zeros(12)
    for word, logits in zip(words[0], d(scenes, words)[0], strict=True):
        h1, c1 = lstm_1(torch.cat([h2, v_bar, d.embed(word)]), (h1, c1))
        s_hat = d.W_a(torch.tanh(d.W_b(s) + d.W_c(h1)))[:, 0].softmax(0) @ s
        h1_n, h2_n = (h1, h2) if variant == "tdbu" else (d.W_S1(s_e) * d.W_1n(h1), d.W_S2(s_e) * d.W_2n(h2))
        h2, c2 = lstm_2(torch.cat([h1_n, s_hat]), (h2_n, c2))
        torch.testing.assert_close(logits, d.logits(h2), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("variant", VARIANTS)
def test_padding_changes_nothing(variant):
    decoder, scenes, words = decoder_of(variant), scenes_of(1, 15), torch.tensor([[0, 2, 3]] * 2)
    alone = SceneBatch(scenes.triplets[:1, :1], scenes.present[:1, :1], scenes.v[:1], scenes.s_e[:1])
    torch.testing.assert_close(decoder(scenes, words)[:1], decoder(alone, words[:1]), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("variant", VARIANTS)
def test_only_the_ablation_ignores_the_triplets(variant):
    decoder, scenes, words = decoder_of(variant), scenes_of(2), torch.tensor([[0, 2]])
    swapped = scenes._replace(triplets=scenes.triplets.flip(2))
    assert torch.equal(decoder(scenes, words), decoder(swapped, words)) == (variant == "no-triplets")


@pytest.mark.parametrize("variant", ["tdbu", "stdbu"])
@torch.no_grad()
def test_a_beam_wide_enough_finds_the_best_sentence(variant):
    decoder, scenes = decoder_of(variant), scenes_of(1, 4, 2, 3)
    search = BeamSettings(beams=27, most_words=3, word_bonus=0.3, noun_bonus=0)
    sentences = [list(s) for length in range(4) for s in product(range(UNKNOWN + 1, 5), repeat=length)]

    def scores(sentence):
        odds = decoder(scenes, torch.tensor([[END, *sentence]] * 4)).log_softmax(-1)
        return odds[:, range(len(sentence) + 1), [*sentence, END]].sum(1) + 0.3 * len(sentence)

    best, which = torch.stack([scores(sentence) for sentence in sentences]).max(0)
    found = beam_search(decoder, scenes, GRAMMAR, None, search)
    assert [sentence.words for sentence in found] == [[WORDS[w] for w in sentences[n]] for n in which]
    assert [sentence.score for sentence in found] == pytest.approx(best.tolist(), abs=1e-4)
