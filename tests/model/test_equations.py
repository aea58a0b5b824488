"""The network against the paper's equations, worked in NumPy for one unpadded story."""

from functools import cache

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax

from demn.checkpoint import store
from demn.experiments.paper import SETTINGS, TRAINED
from demn.model import layers
from demn.model.config import BiLstmConfig, NetworkConfig
from demn.model.lexicon import Lexicon
from demn.text.passage import Reading, Token, Word
from demn.training.recipes import RECIPES
from tests.teaching import write_triples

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
    built = store.build(NetworkConfig(encoder=BiLstmConfig(), d=3), lexicon).eval()
    built.encoder.edges["cried"] = {"won": 1}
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


@pytest.fixture
def variant(network, monkeypatch, tmp_path):
    """Builds a setting of the experiments as its runs do, and gives it `network`'s weights."""
    monkeypatch.setenv("DEMN_DATA_DIR", str(tmp_path))
    write_triples(tmp_path, [("Antonym", "cried", "won")])

    def build(setting):
        recipe = RECIPES["paper"].changed(["d=3", *SETTINGS[setting].changes])
        built = store.build(recipe.network, network.encoder.lexicon).eval()
        built.load_state_dict(network.state_dict())
        return built

    return build


def score(network, reading=READING):
    with torch.no_grad():
        return network([reading]).scores.item()


def test_every_setting_is_a_different_network(variant):
    scores = sorted(score(variant(setting)) for setting in TRAINED)
    assert min(np.diff(scores)) > 1e-5


@pytest.mark.parametrize("setting", TRAINED)
def test_a_segment_moves_the_score_only_where_it_is_read(variant, setting):
    built = variant(setting)
    blind = {
        "exposition": {"option-climax", "no-interaction", "endings-only"},
        "climax": {"endings-only"},
    }
    for segment, settings in blind.items():
        other = READING._replace(**{segment: getattr(LONGER, segment)})
        assert (abs(score(built, other) - score(built)) < 1e-6) == (setting in settings), segment


@pytest.mark.parametrize(
    ("setting", "idle"),
    [
        ("full", set()),
        ("no-deem", set()),
        ("no-deeav", {"w_a"}),
        ("option-climax", {"w_a"}),
        ("cs", {"views.product"}),
        ("cm", {"views.difference"}),
        ("sm", {"views.concatenation"}),
        ("no-relations", {"encoder.relation"}),
        ("no-tags", {"encoder.tag", "encoder.entity"}),
    ],
)
def test_what_is_switched_off_learns_nothing(variant, setting, idle):
    built = variant(setting)
    for view in built.views.values():
        view.bias.data += 3  # so that no ReLU is shut by chance
    built([READING]).scores.sum().backward()
    still = {n for n, p in built.named_parameters() if p.grad is None or not p.grad.any()}
    assert {name.rpartition(".")[0] for name in still} == idle


def test_each_switch_cuts_its_own_path(variant):
    def trace(setting, reading=READING):
        with torch.no_grad():
            return variant(setting)([reading])

    def same(setting, field, **change):
        pair = (getattr(trace(setting, r), field) for r in (READING, READING._replace(**change)))
        return torch.allclose(*pair, atol=1e-6)

    # The words are only reordered, so that no word's match flags change.
    exposition = {"exposition": (sentence("fell ran ana ran"),)}
    climax, option = {"climax": sentence("fell cried ana")}, {"option": sentence("won ana")}
    for setting, field, change in [
        ("no-deem", "memory", exposition),
        ("no-aware-climax", "alpha", climax),
        ("no-aware-option", "alpha", option),
        ("no-aware-both", "alpha", climax | option),
        ("no-interaction", "option_climax", climax | option),
    ]:
        assert same(setting, field, **change), setting
        assert not same("full", field, **change), setting
    assert torch.equal(trace("undistilled").alpha[0], torch.eye(4))


def test_the_layers_gradients_are_right(monkeypatch):
    torch.manual_seed(0)
    lstm = layers.BiLSTM(2, 2).double()
    mask = torch.tensor([[True, False, True, True], [True, True, False, False]])
    x, y = torch.randn(2, 2, 4, 2, dtype=torch.double).requires_grad_()
    assert torch.autograd.gradcheck(lambda x: lstm(x, mask), x)
    monkeypatch.setattr(layers, "softmax", lambda logits, _: logits)  # it rounds to fp32
    assert torch.autograd.gradcheck(
        lambda x, y: layers.attention(x, layers.Segment(y, mask[:, :3])), (x, y[:, :3])
    )


@pytest.mark.parametrize("rate", [0, 0.4, 0.9])
def test_dropout_keeps_its_share_and_the_mean(rate):
    torch.manual_seed(0)
    dropped = layers.dropout(torch.ones(20_001, 4), rate)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.015)
    assert dropped.mean().item() == pytest.approx(1, abs=0.04)


def test_remembered_features_change_no_score(variant):
    built = variant("full")
    readings = [READING, READING._replace(option=LONGER.option), READING]
    fresh = [score(built, reading) for reading in readings]
    built.encoder.features = cache(built.encoder.features)
    assert [score(built, reading) for reading in readings] == fresh
    assert built.encoder.features.cache_info().currsize == 6
