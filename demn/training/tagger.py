"""Trains the small spaCy pipeline on `en_core_web_sm`'s analysis of the ROCStories."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.cli.train import train as spacy_train
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from demn.data import corpora
from demn.errors import reported

_CONFIG = Path(__file__).with_name("tagger.cfg")
_TRAINING, _SELECTION, _FINAL = 12_000, 300, 1000  # stories


def train_tagger(teacher: str, work: Path, out: Path, seed: int) -> dict[str, float]:
    """Returns the agreement with the teacher on stories that neither trained nor selected it."""
    with reported(f"Cannot load the spaCy pipeline {teacher}: see docs/training.md.", OSError):
        nlp = spacy.load(teacher)
    rng = random.Random(seed)
    stories = rng.sample(corpora.rocstories(), _TRAINING + _SELECTION + _FINAL)
    work.mkdir(parents=True, exist_ok=True)
    overrides: dict[str, int | str] = {"system.seed": seed}
    for name, part in ("train", stories[:_TRAINING]), ("dev", stories[_TRAINING:-_FINAL]):
        path = work / f"{name}-{seed}.spacy"
        overrides[f"paths.{name}"] = str(path)
        if not path.exists():
            DocBin(docs=(_as_typed(_analyse(nlp, story), rng) for story in part)).to_disk(path)
    spacy_train(_CONFIG, work, overrides=overrides)

    _export(spacy.load(work / "model-best"), out)
    student = spacy.load(out)
    final = [_analyse(nlp, story) for story in stories[-_FINAL:]]
    scores = _score(student, [_rewrite(story, lower=False, stops=True) for story in final])
    measures = {"tags": "tag_acc", "lemmas": "lemma_acc", "entities_f1": "ents_f"}
    agreement = {name: scores[key] for name, key in measures.items()}
    agreement["sentences_f1"] = scores["sents_f"]
    bare = [_rewrite(story, lower=True, stops=False) for story in final]
    agreement["sentences_f1_lower_case_no_stops"] = _score(student, bare)["sents_f"]
    report = {"stories": _FINAL, **{name: round(value, 4) for name, value in agreement.items()}}
    (out / "scores.json").write_text(json.dumps(report, indent=2) + "\n")
    return report


def _analyse(nlp: Language, sentences: Sequence[str]) -> list[Doc]:
    return list(nlp.pipe(" ".join(sentence.split()) for sentence in sentences))


def _as_typed(sentences: list[Doc], rng: random.Random) -> Doc:
    """People type in lower case and without stops, and the models tag one sentence at a time."""
    if rng.random() < 0.15:
        sentences = [rng.choice(sentences)]
    return _rewrite(sentences, lower=rng.random() < 0.45, stops=rng.random() < 0.4)


def _rewrite(sentences: list[Doc], *, lower: bool, stops: bool) -> Doc:
    tokens = [
        token
        for sentence in sentences
        for token in sentence
        if stops or token.i < len(sentence) - 1 or not token.is_punct
    ]
    return Doc(
        sentences[0].vocab,
        words=[token.lower_ if lower else token.text for token in tokens],
        spaces=[
            bool(token.whitespace_) or following.i == 0
            for token, following in zip(tokens, [*tokens[1:], tokens[0]], strict=True)
        ],
        tags=[token.tag_ for token in tokens],
        lemmas=[token.lemma_.lower() if lower else token.lemma_ for token in tokens],
        ents=[f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type_ else "O" for t in tokens],
        sent_starts=[bool(token.is_sent_start) for token in tokens],
    )


def _score(student: Language, docs: Sequence[Doc]) -> dict[str, float]:
    return student.evaluate([Example(student.make_doc(doc.text), doc) for doc in docs])


def _export(student: Language, out: Path) -> None:
    """Saves the pipeline without the paths that training left in it."""
    student.config["paths"].update(train=None, dev=None)
    for corpus in student.config["corpora"].values():
        corpus["path"] = None
    out.mkdir(parents=True, exist_ok=True)
    student.to_disk(out)
