"""The GPU path, on a machine that has no GPU."""

import json
import os
import subprocess
import sys

from demn import lecture
from demn.checkpoint import hub
from demn.evaluation import doctor
from demn.inference import device
from demn.lecture import doctor as memory_doctor
from tests.support import ROOT


def test_everything_runs_on_a_pretend_gpu():
    command = [sys.executable, "-m", "pytest", "-q", "tests/inference/on_pretend_gpu.py"]
    settings = os.environ | {"DEMN_DEVICE": "auto", "DEMN_PRECISION": "auto"}
    run = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_mps_forgets_its_compiled_shapes_from_time_to_time(monkeypatch):
    emptied = []
    monkeypatch.setattr(device.GPUS["mps"], "empty_cache", lambda: emptied.append(True))
    for kind in ["mps", "cuda", "cpu"] * 2 * device.TIDY_EVERY:
        with device.turn(kind):
            assert device.LOCK._is_owned() == (kind != "cpu")
    assert len(emptied) == 2


def test_the_doctor_reports_on_every_model_with_no_backbone(demn, monkeypatch):
    monkeypatch.setenv("DEMN_DEVICE", "cpu")
    monkeypatch.setattr(doctor, "STORIES", 2)
    monkeypatch.setattr(hub, "find", lambda _: None)
    status, out, _ = demn("doctor", "--checkpoint", "bilstm")
    assert status == 0
    assert "Precision: fp32" in out
    assert "2 of 2 verdicts are the same, and margins differ by 0.00" in out
    assert "Every word's effect: " in out
    assert "because this checkpoint has no backbone" in out
    for name in lecture.NAMES:
        expected = " was not checked, because BERT" if name == "refreader" else ": CPU, fp32, "
        assert f"Memory model {name}{expected}" in out


def test_the_doctor_needs_no_transformers(demn, monkeypatch, tiny_gated):
    monkeypatch.setattr(doctor, "STORIES", 1)
    monkeypatch.setattr(memory_doctor, "QUESTIONS", {})
    monkeypatch.setitem(sys.modules, "transformers", None)
    _, out, _ = demn("doctor", "--checkpoint", tiny_gated.checkpoint.folder, "--json")
    assert json.loads(out)["transformers"] == {"skipped": "it is not installed"}
