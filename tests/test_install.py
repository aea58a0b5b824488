"""The package as people install and start it, away from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from demn.data import samples
from tests.pages import expect_solved
from tests.support import ROOT, STORY, serving, write_stories


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_elsewhere_it_predicts_and_serves(tmp_path, new_page, route):
    source, home = tmp_path / "source", tmp_path / "venv"
    source.mkdir()
    for name in "demn", "webapp", "assets", "checkpoints":
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes":
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
        target = next((source / "dist").glob("*.whl"))
    else:
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
            call(*git, *step, cwd=source)
        target = f"git+{source.as_uri()}"

    # The new environment borrows this one's libraries, but not its link to the checkout.
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": home}))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python, away = home / "bin/python", {"cwd": tmp_path}
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    call(python, "-I", "-m", "pip", "install", *flags, target, **away)
    shutil.rmtree(source)
    found = call(python, "-I", "-c", "import demn.settings as s; print(s.CHECKPOINTS)", **away)
    assert Path(found.strip()).is_relative_to(packages)

    demn = [python, "-I", home / "bin/demn"]
    file = write_stories(tmp_path / "story.jsonl", [STORY])
    line = json.loads(call(*demn, "predict", file, "--checkpoint", "bilstm", **away))
    assert line["choice"] in {1, 2}
    with serving(tmp_path, command=[*demn, "serve"]) as running:
        page = new_page(running.url)
        expect_solved(page, samples.opening())
        colour = page.get_by_test_id("stApp").evaluate("e => getComputedStyle(e).backgroundColor")
        assert colour == "rgb(253, 252, 250)"  # the settings came along


def test_the_procfile_starts_the_app_on_the_given_port(tmp_path):
    kind, line = (ROOT / "Procfile").read_text().strip().split(": ")
    command = ["/bin/sh", "-c", f"exec {line}"]
    with serving(tmp_path, command=command, PATH=str(Path(sys.executable).parent)) as running:
        assert (kind, running.call("/api/ready")[0]) == ("web", 200)
        assert "Traceback" not in running.log.read_text()


def test_every_library_that_we_import_is_declared_and_pinned():
    graph = grimp.build_graph("demn", "webapp", include_external_packages=True, cache_dir=None)
    imported = {module.partition(".")[0] for module in graph.modules}
    imported -= {"demn", "webapp", *sys.stdlib_module_names}
    providers = packages_distributions()
    needed = {canonicalize_name(providers[module][0]) for module in imported}
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pinned = (ROOT / "requirements.txt").read_text().splitlines()[1:]
    assert "torch" in needed
    for lines in declared, pinned:
        assert not needed - {canonicalize_name(Requirement(line).name) for line in lines}
