"""Backbones: checked, downloaded again, and cleared up after."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from demn import lecture
from demn.checkpoint import hub, metadata
from demn.data import corpora
from demn.errors import DemnError
from tests.hubs import REVISION, local_hub
from tests.support import until


@pytest.fixture
def served(tiny_backbone, tmp_path, monkeypatch):
    with local_hub(tiny_backbone, tmp_path, monkeypatch) as running:
        yield running


def zeroed(content):
    return content[:-200] + bytes(100) + content[-100:]


def spoil(path, change=zeroed):
    """Keeps the time of the last change, as a copy or a repair of the disk may."""
    before, content = path.stat(), change(path.read_bytes())
    until(lambda: path.write_bytes(content) and path.stat().st_ctime_ns != before.st_ctime_ns)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("change", [zeroed, lambda content: content[:-100]])
@pytest.mark.parametrize("name", hub.FILES)
def test_a_damaged_file_is_refused_offline_and_else_fetched_again(
    served, monkeypatch, name, change
):
    source = served.pin("a")
    path = hub.fetch(source) / name
    spoil(path, change)
    with monkeypatch.context() as offline:
        offline.setenv("DEMN_OFFLINE", "1")
        with pytest.raises(DemnError, match=f"tiny/a has a damaged {name}"):
            hub.fetch(source)
    served.sent.clear()
    assert hub.fetch(source) == path.parent
    assert (path.read_bytes(), served.sent) == (served.files[name], [("a", name)])


def test_a_damaged_blob_is_not_trusted_when_its_link_is_made_again(served):
    source = served.pin("a")
    spoil(path := hub.fetch(source) / hub.WEIGHTS)
    path.unlink()
    hub.fetch(source)
    assert path.read_bytes() == served.files[hub.WEIGHTS]


def test_an_unpinned_backbone_is_checked_against_the_hubs_checksum(served):
    source = hub.Pinned("tiny/mine", REVISION)
    spoil(path := hub.fetch(source) / hub.WEIGHTS)
    hub.fetch(source)
    assert path.read_bytes() == served.files[hub.WEIGHTS]


def test_a_hub_that_sends_other_weights_is_not_believed(served):
    served.files[hub.WEIGHTS] = zeroed(served.files[hub.WEIGHTS])
    for _ in range(2):
        with pytest.raises(DemnError, match="wrong checksum"):
            hub.fetch(served.pin("a"))


def test_a_later_start_reads_no_file_that_has_passed(served, monkeypatch):
    folder = hub.fetch(served.pin("a"))
    monkeypatch.setattr(hub, "sha256", lambda path: pytest.fail(f"{path.name} was read"))
    assert hub.fetch(served.pin("a")) == folder


def test_fetch_reads_every_file_and_mends_a_damaged_backbone(served, demn, monkeypatch, tmp_path):
    monkeypatch.setattr(hub, "BERT", served.pin("bert"))
    monkeypatch.setattr(metadata, "BUILT_IN", {})
    monkeypatch.setattr(lecture, "NAMES", ["refreader"])
    monkeypatch.setattr(corpora.Corpus, "fetch", lambda _: None)
    assert "ready    Checkpoint refreader" in demn("fetch", "--all")[1]

    # A disk that loses bytes changes nothing else about the file.
    path = hub.find(hub.BERT) / hub.WEIGHTS
    facts, stat = path.stat(), type(path).stat
    spoil(path)
    monkeypatch.setattr(type(path), "stat", lambda p, **k: facts if p == path else stat(p, **k))
    status, output, error = demn("fetch")
    assert (status, "failed   Checkpoint refreader" in output) == (2, True)
    assert "damaged model.safetensors: run `demn fetch --all`" in error
    assert demn("fetch", "--all")[0] == 0
    assert path.read_bytes() == served.files[hub.WEIGHTS]


def test_fetch_does_not_call_a_damaged_training_corpus_ready(demn, monkeypatch, tmp_path):
    monkeypatch.setenv("DEMN_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_, **__: None)
    corpora.GAP_TEST.path.parent.mkdir()
    corpora.GAP_TEST.path.write_text("ID\tText")
    assert "failed   The GAP test set" in demn("fetch")[1]


def test_a_killed_download_is_cleared_away_and_a_running_one_left_alone(served):
    source, other = served.pin("a"), served.pin("b")
    served.open.clear()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(hub.fetch, source)
        until(lambda: ("a", hub.WEIGHTS) in served.sent)
        [partial] = served.cache.rglob("*.incomplete")
        killed = served.cache / "models--tiny--b" / "blobs" / partial.name
        killed.parent.mkdir(parents=True)
        shutil.copy(partial, killed)
        hub.remove_partial_downloads()
        assert (partial.exists(), killed.exists()) == (True, False)
        served.open.set()
        running.result()
    killed.write_bytes(b"half")
    hub.fetch(other)
    assert not list(served.cache.rglob("*.incomplete"))


def test_progress_only_goes_forwards(served):
    seen, size = [], len(served.files[hub.WEIGHTS])
    hub.fetch(served.pin("a"), lambda *report: seen.append(report))
    assert set(seen) == {(size, size)}

    seen.clear()
    bar = hub._reporting_to(lambda *report: seen.append(report))
    with XetDownloadProgressReporter(
        reconstruction_desc="", total=100, log_level=0, tqdm_class=bar
    ) as xet:
        for received, written in (30, 0), (60, 20), (80, 90), (110, 100):
            report = SimpleNamespace(
                total_bytes=100,
                total_bytes_completed=written,
                total_transfer_bytes_completed=received,
                total_bytes_completion_rate=1,
                total_transfer_bytes_completion_rate=1,
            )
            xet.update_progress(report)
    assert seen == sorted(seen)
    assert set(seen) == {(30, 100), (60, 100), (90, 100), (100, 100)}


def test_every_shipped_backbone_is_pinned():
    encoders = [metadata.Checkpoint.open(name).config.network.encoder for name in metadata.BUILT_IN]
    sources = {hub.Pinned(e.backbone, e.revision) for e in encoders if e.kind == "deberta"}
    assert sources | {hub.BERT} <= set(hub.CHECKSUMS)
