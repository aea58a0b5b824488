"""The network against the paper's equations, worked in NumPy for one unpadded story."""

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax

from demn import checkpoint
from demn.model.config import BiLstmConfig, NetworkConfig, Switches
from demn.model.lexicon import Lexicon
from demn.passage import Reading, Token, Word

WORDS = ["ana", "ran", "fell", "cried", "won", "."]
COUNTS = [5, 40, 0, 7, 90, 1000]
ROW = {word: row for row, word in enumerate(WORDS, 1)}
TAG, PERSON = 24, 14  # NNP and PERSON in the encoder's tables


def sentence(text):
    def token(form):
        return Token(form, *(("NNP", "PERSON") if form == "ana" else ("", "")), form, False)

    return tuple(Word(form, " ", (token(form),)) for form in text.split())


READING = Reading((sentence("ana ran ran fell"),), sentence("ana cried fell"), sentence("ana won"))
LONGER = Reading((sentence("won " * 11),), sentence("cried " * 7), sentence("ran " * 9))


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    lexicon = Lexicon.quantise(WORDS, torch.randn(len(WORDS), 5), COUNTS)
    built = checkpoint.build(NetworkConfig(encoder=BiLstmConfig(), d=3), lexicon).eval()
    built.encoder.edges = {"cried": {"won": 1}}
    for parameter in built.parameters():
        parameter.data = torch.randn_like(parameter)
    return built


def by_hand(network):
    p = {name: value.double().numpy() for name, value in network.state_dict().items()}
    vectors = network.encoder.vectors.double().numpy()

    def lstm(name, xs):
        h = c = np.zeros(3)
        for x in xs:
            z = p[f"{name}.weight_ih_l0"] @ x + p[f"{name}.weight_hh_l0"] @ h
            i, f, g, o = np.split(z + p[f"{name}.bias_ih_l0"] + p[f"{name}.bias_hh_l0"], 4)
            c = expit(f) * c + expit(i) * np.tanh(g)
            h = expit(o) * np.tanh(c)
            yield h

    def bilstm(name, xs):
        backwards = list(lstm(f"{name}.behind", xs[::-1]))[::-1]
        return np.hstack([list(lstm(f"{name}.ahead", xs)), backwards])

    def encode(text, other):
        inputs = [
            np.hstack(
                [
                    vectors[ROW[word]],
                    p["encoder.tag.weight"][{"ana": TAG, ".": 6}.get(word, 0)],
                    p["encoder.entity.weight"][PERSON * (word == "ana")],
                    p["encoder.relation.weight"][int(word == "cried" and "won" in other)],
                    0.1 * np.log(COUNTS[ROW[word] - 1] + 10),
                    [word in other] * 2,
                ]
            )
            for word in [*text.split(), "."]
        ]
        return bilstm("encoder.lstm", inputs)[:-1]

    def linear(name, x):
        return x @ p[f"{name}.weight"].T + p.get(f"{name}.bias", 0)

    def attn(x, y):
        return softmax(x @ y.T, axis=1) @ y

    e = encode("ana ran ran fell", ["ana", "won"])
    c = encode("ana cried fell", ["ana", "won"])
    o = encode("ana won", ["ana", "cried", "fell"])
    s = (e - attn(e, c)) * (e - attn(e, o))
    alpha = softmax(s @ s.T, axis=1)
    distilled = alpha @ e
    aligned = attn(o, c)
    m, memories = attn(o, distilled), []
    for name, x in [
        ("concatenation", np.hstack([o, aligned])),
        ("difference", o - aligned),
        ("product", o * aligned),
    ]:
        u = np.maximum(0, linear(f"views.{name}", x))
        h = bilstm("aggregate", linear("w_h", np.hstack([u, m])))
        g = expit(linear("w_g", np.hstack([h, m])))
        m = g * h + (1 - g) * m
        memories.append(m)
    a = softmax(distilled @ p["w_a.weight"][0])
    pooled = np.hstack([m.max(0), m.mean(0), a @ distilled])
    return linear("output.2", np.tanh(linear("output.0", pooled))), alpha, a @ alpha, memories


@pytest.mark.parametrize("batch", [[READING], [READING, LONGER]], ids=["alone", "padded"])
def test_the_network_computes_the_papers_equations(network, batch):
    score, alpha, weights, memories = by_hand(network)
    with torch.no_grad():
        trace = network(batch)
    np.testing.assert_allclose(trace.scores[:1], score, atol=1e-4)
    np.testing.assert_allclose(trace.alpha[0, :4, :4], alpha, atol=1e-4)
    np.testing.assert_allclose(trace.weights[0, :4], weights, atol=1e-4)
    np.testing.assert_allclose(trace.memory[0, :, :2], memories, atol=1e-4)
    sizes = np.sqrt(np.square(memories).mean(-1))
    np.testing.assert_allclose(trace.highlights[0, :, :2], sizes, atol=1e-4)


def score(network, reading=READING, **switches):
    with torch.no_grad():
        return network([reading], Switches(**switches)).scores.item()


def test_every_ablation_is_a_different_network(network):
    settings = [
        {},
        *({part: False} for part in ("distillation", "deem", "deeav", "interaction")),
        {"aware_climax": False},
        {"aware_option": False},
        {"aware_climax": False, "aware_option": False},
        {"views": ("concatenation", "difference")},
        {"views": ("concatenation", "product")},
        {"match": "plot"},
        {"match": "nothing"},
    ]
    assert len({round(score(network, **setting), 5) for setting in settings}) == len(settings)


def test_without_deem_and_deeav_the_exposition_cannot_matter(network):
    other = READING._replace(exposition=(sentence("won won cried"),))
    off = {"deem": False, "deeav": False}
    assert score(network, other, **off) == pytest.approx(score(network, **off), abs=1e-6)
    assert score(network, other) != pytest.approx(score(network), abs=1e-4)


def test_matching_nothing_sees_only_the_ending(network):
    other = LONGER._replace(option=READING.option)
    assert score(network, other, match="nothing") == score(network, match="nothing")
