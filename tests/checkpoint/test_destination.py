"""What `demn train` and `demn evaluate --record` do to the folder that they write."""

import errno
import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from demn import atomic, settings
from demn.checkpoint import destination
from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora, samples, visitor_stories
from demn.errors import DemnError
from demn.evaluation import measure, visitor_style
from demn.training import run
from tests.support import write_stories
from tests.teaching import write_glove


@pytest.fixture
def train(demn, tmp_path, monkeypatch):
    """A tiny training, run from `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DEMN_DATA_DIR", str(tmp_path))  # or it would count the ROCStories' words
    stories = samples.examples()[:12]
    write_stories(tmp_path / "mine.jsonl", stories)
    write_glove(tmp_path / "glove.txt", stories)
    tiny = "--stories", "mine.jsonl", "--vectors", "glove.txt", "--set", "epochs=1", "--set", "d=4"
    return lambda *more: demn("train", *tiny, *more)


@pytest.fixture
def out(train):
    """The default folder, with a finished run's checkpoint."""
    assert train()[0] == 0
    return Path("runs/plain/checkpoint")


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def forbid_training(monkeypatch):
    monkeypatch.setattr(run, "train", lambda *_, **__: pytest.fail("It began to train."))


def fill_disk(monkeypatch, name):
    """Writing a file with `name` in its own stores a little, and fails."""
    write_bytes = Path.write_bytes

    def write(path, content):
        if name not in path.name:
            return write_bytes(path, content)
        write_bytes(path, content[:9])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", write)


def test_another_run_replaces_a_checkpoint_only_when_told_to(train, out, monkeypatch):
    (out / "margins.csv").write_text("of the old weights")
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    with monkeypatch.context() as patched:
        forbid_training(patched)
        refusals = [train("--seed", 1), train("--set", "deem=false")]
        write_stories(Path("mine.jsonl"), samples.examples()[:13])  # the same command
        refusals.append(train())
    assert all(status == 2 and "add --replace" in error for status, _, error in refusals)
    assert contents(out) == before

    assert train("--replace")[0] == 0
    Checkpoint.open(str(out)).verify()
    after = contents(out)
    assert after["weights.safetensors"] != before["weights.safetensors"]
    assert (set(before) ^ set(after), after["notes.txt"]) == ({"margins.csv"}, b"mine")


def test_the_same_command_finds_its_checkpoint_and_keeps_what_was_recorded(train, monkeypatch):
    _, printed, _ = train()
    out = Path(json.loads(printed)["checkpoint"])
    for name in "margins.csv", "scores.json":
        (out / name).write_text("recorded since")
    before = contents(out)
    forbid_training(monkeypatch)
    assert train()[:2] == (0, printed)
    assert contents(out) == before


@pytest.mark.parametrize("name", ["config.json", "margins.csv", "words.txt"])
def test_a_folder_that_is_no_checkpoint_loses_nothing(train, monkeypatch, name):
    Path(name).write_text('{"format": 1}')
    before = contents(Path())
    forbid_training(monkeypatch)
    for more in [], ["--replace"]:
        status, _, error = train("--out", ".", *more)
        assert (status, f"its {name} would be lost" in error) == (2, True)
    assert contents(Path()).items() >= before.items()


def test_a_destination_that_cannot_be_written_is_refused_before_training(train, monkeypatch):
    forbid_training(monkeypatch)
    for path in "glove.txt", "glove.txt/checkpoint":
        status, _, error = train("--out", path)
        assert (status, "cannot be saved" in error) == (2, True)


def test_the_work_folder_may_hold_the_checkpoint_too(train):
    assert [train("--out", "both", "--work", "both")[0] for _ in range(2)] == [0, 0]
    Checkpoint.open("both").verify()


@pytest.mark.parametrize("name", ["weights.safetensors", "vectors.safetensors", "config.json"])
def test_a_full_disk_leaves_the_old_checkpoint_and_the_run_resumes(train, out, monkeypatch, name):
    before = contents(out)
    with monkeypatch.context() as full:
        fill_disk(full, name)
        status, _, error = train("--seed", 1, "--replace")
    assert (status, "No space left" in error, contents(out)) == (2, True, before)
    status, _, log = train("--seed", 1, "--replace")
    assert (status, "epoch" in log) == (0, False)
    assert "--seed 1" in Checkpoint.open(str(out)).config.command


def test_a_second_command_is_refused_while_one_trains(train, out, demn, monkeypatch):
    refusals, true_train = [], run.train

    def meanwhile(*arguments, **options):
        refusals.append(train("--seed", 2, "--replace"))
        refusals.append(train("--seed", 1, "--out", "other"))  # it would share the saved state
        refusals.append(demn("evaluate", "--record", "--checkpoint", out))
        return true_train(*arguments, **options)

    monkeypatch.setattr(run, "train", meanwhile)
    assert train("--seed", 1, "--replace")[0] == 0
    assert [(status, "Another command" in e) for status, _, e in refusals] == [(2, True)] * 3
    assert not Path("other").exists()


@pytest.mark.parametrize(
    ("name", "layout", "lacks"),
    [("deberta", destination.NETWORK, "margins.csv"), ("tagger", destination.TAGGER, "ner")],
)
def test_a_replacement_cut_short_at_any_move_is_completed(
    tmp_path, monkeypatch, name, layout, lacks
):
    old, new, out = (tmp_path / folder for folder in ("old", "new", "out"))
    for folder in old, new:  # the shipped folder's names, with short contents
        for file, content in contents(settings.CHECKPOINTS / name).items():
            if content is not False and (folder == old or not file.startswith(lacks)):
                text = json.dumps(dict.fromkeys(layout.keys, folder.name))
                atomic.write({folder / file: text})

    def produce(**options):
        def make(draft):
            shutil.copytree(new, draft, dirs_exist_ok=True)
            return {}

        destination.produce(make, out, work=tmp_path, inputs="", layout=layout, **options)

    for cut in range(1, len(list(new.iterdir())) + 1):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(old, out)
        moves, replace = count(1), Path.replace

        def failing(path, target, cut=cut, moves=moves, replace=replace):
            if target.parent == out and next(moves) == cut:
                raise KeyboardInterrupt
            return replace(path, target)

        with monkeypatch.context() as patched:
            patched.setattr(Path, "replace", failing)
            with pytest.raises(KeyboardInterrupt):
                produce(replace=True)
        produce(replace=False)
        assert contents(out) == contents(new)


@pytest.mark.parametrize("name", ["margins.csv", "scores.json", "opening.json"])
def test_record_writes_all_of_its_files_or_none(out, demn, monkeypatch, name):
    few = samples.examples()[:4]
    monkeypatch.setattr(corpora, "stories", lambda _: few)
    monkeypatch.setattr(visitor_stories, "read", lambda _: [])
    monkeypatch.setattr(visitor_style, "evaluate", lambda *_: {"accuracy": 1})
    monkeypatch.setattr(measure, "evaluate", lambda *_: {"pairs": {"value": 1}})
    for slow in "located", "probe_sample":
        monkeypatch.setattr(measure, slow, lambda *_: {})
    before = contents(out)
    with monkeypatch.context() as full:
        fill_disk(full, name)
        status, _, error = demn("evaluate", "--record", "--json", "--checkpoint", out)
    assert (status, f"{name} cannot be saved: No space" in error) == (2, True)
    assert contents(out) == before
    assert demn("evaluate", "--record", "--json", "--checkpoint", out)[0] == 0
    assert set(contents(out)) - set(before) == {"margins.csv", "opening.json", "examples.json"}


def test_a_lock_is_free_again_afterwards_and_leaves_no_file(tmp_path):
    for _ in range(2):
        with (
            atomic.exclusive(tmp_path / "a"),
            pytest.raises(DemnError, match="Another command"),
            atomic.exclusive(tmp_path / "a"),
        ):
            pass
    assert not list(tmp_path.iterdir())
