"""The corpora, and Story Cloze files as researchers keep them."""

import csv
import json
from functools import cache

import pytest

from demn import settings
from demn.files import Upload, read_stories
from demn.text.story import Story

pytestmark = pytest.mark.corpus

CORPORA = {
    "storycloze/cloze_test_spring2016_val.tsv": 1871,
    "storycloze/cloze_test_spring2016_test.tsv": 1871,
    "contrast/pasta_pairs.csv": 468,
}


@cache
def official(file):
    with open(settings.data_dir() / file, encoding="utf-8", newline="") as lines:
        _, *rows = csv.reader(lines, delimiter="\t" if file.endswith("tsv") else ",")
    return [Story(tuple(row[1:5]), tuple(row[5:7]), row[0], int(row[7])) for row in rows]


def sample_path(number):
    folder = settings.data_dir().parent / "samples"
    if not folder.is_dir():
        pytest.skip("no samples/ beside the data folder")
    [path] = folder.glob(f"{number:02}_*")
    return path


def sample(number):
    path = sample_path(number)
    stories = list(read_stories(path))
    reading = Upload(path.read_bytes(), path.name, 20).preview().read()
    assert [row.story for row in reading.rows] == stories
    assert len(stories) == 20
    return stories


@pytest.mark.parametrize(("file", "count"), CORPORA.items())
def test_the_corpora(file, count):
    stories = list(read_stories(settings.data_dir() / file))
    assert len(stories) == count
    assert stories == official(file)


@pytest.mark.parametrize(
    ("number", "first_sentence"),
    [(1, 1), (2, 1), (3, 1), (4, 0), (5, 0), (6, 0), (7, 0), (8, 2), (9, 1), (10, 1)],
)
def test_samples_give_the_text_and_ids_in_their_cells(number, first_sentence):
    path = sample_path(number)
    with open(path, encoding="utf-8", newline="") as lines:
        if path.suffix == ".jsonl":
            rows = [list(json.loads(line).values()) for line in lines]
        else:
            rows = list(csv.reader(lines, delimiter="\t" if path.suffix == ".tsv" else ","))[-20:]
    for n, (story, row) in enumerate(zip(sample(number), rows, strict=True), 1):
        assert [*story.plot, *story.endings] == [cell.strip() for cell in row[first_sentence:][:6]]
        assert story.id == (row[first_sentence - 1] if first_sentence else str(n))


@pytest.mark.parametrize("number", [1, 2, 7, 8, 9, 10])
def test_labelled_samples_give_the_answers_of_the_corpus(number):
    """Copies differ by a word here and there, so a story is found by its id or else its plot."""
    corpus = [story for file in CORPORA if "cloze" in file for story in official(file)]
    answers = {key: story.answer for story in corpus for key in (story.id, story.plot_hash)}
    for story in sample(number):
        assert story.answer == (answers.get(story.id) or answers[story.plot_hash])


@pytest.mark.parametrize("number", [3, 4, 5, 6])
def test_unlabelled_samples_have_no_answers(number):
    assert {story.answer for story in sample(number)} == {None}
