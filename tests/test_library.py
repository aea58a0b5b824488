"""`demn.load`, and the README's and the notebook's use of it."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

import demn as library
from demn import settings
from demn.checkpoint import metadata
from demn.data import samples
from tests.pages import AWKWARD
from tests.support import ROOT, STORY, write_stories

EXAMPLES = settings.ASSETS / "examples.csv"


@pytest.fixture(scope="module")
def small():
    return library.load("bilstm")


def test_importing_the_package_loads_no_library():
    code = "import sys, demn; print({'torch', 'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_results_are_the_command_lines(small, demn, tmp_path):
    file = write_stories(tmp_path / "one.jsonl", [STORY])
    for method, options in (small.predict, []), (small.explain, ["--explain"]):
        printed = json.loads(demn("predict", file, "--checkpoint", "bilstm", *options)[1])
        for plot in STORY.plot, " ".join(STORY.plot), pd.Series(STORY.plot):
            result = method(plot, list(STORY.endings))
            assert result.to_dict() == printed | {"id": ""}
        assert re.fullmatch(r"<\w+ of bilstm: ending \d, \d+%, 'She .*'>", repr(result))
    printed = demn("evaluate", EXAMPLES, "--checkpoint", "bilstm", "--by", "length", "--json")[1]
    result = small.evaluate(EXAMPLES, by="length")
    assert result.to_dict() == json.loads(printed)
    assert repr(result) == f"<Evaluation of bilstm: {result.accuracy:.1%} of 72 right>"


def test_a_table_gives_what_its_file_gives(small):
    frame = pd.read_csv(EXAMPLES).head(6).convert_dtypes().set_index("id")
    frame.iloc[5, -1] = pd.NA
    stories = [p.story for p in small.predict(frame)]
    assert stories[:5] == samples.examples()[:5]
    assert stories[5].answer is None
    records = [{"plot": s.plot, "endings": s.endings, "answer": s.answer} for s in stories]
    assert small.evaluate(records).to_dict() == small.evaluate(frame).to_dict()
    assert len(small.evaluate(frame, by="title").slices) == 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("Ana ran. She fell.",), "give its endings too"),
        ((["Ana ran.", "She fell."],), "a plot and its endings"),
        ((STORY.plot, "ab"), "list of two texts"),
        ((STORY.plot, ["One.", "Two.", "Three."]), "list of two texts"),
        ((None, STORY.endings), "must be text"),
        (("Ana ran.", STORY.endings), "one sentence"),
        ((pd.DataFrame({"plot": ["Ana ran. She fell."]}),), "no column for ending 1"),
        ((pd.DataFrame(),), "no stories"),
    ],
)
def test_bad_input_names_its_cause(small, arguments, cause):
    with pytest.raises(library.DemnError, match=cause):
        small.predict(*arguments)


def test_a_folder_loads_with_its_fits(tiny_additive):
    result = library.load(tiny_additive.checkpoint.folder).explain(STORY.plot, STORY.endings)
    assert len(result.to_dict()["fits"]) == len(result.to_dict()["support"]) == 2


def test_results_draw_themselves_and_text_stays_text(small, new_page):
    story = AWKWARD.plot, AWKWARD.endings
    rows = [{"plot": story[0], "endings": story[1], "answer": 1, "kind": "<b>x</b>"}]
    results = small.explain(*story), small.predict(*story), small.evaluate(rows, by="kind")
    page = new_page(None)
    page.set_content("".join(result._repr_html_() for result in results))
    frame = page.frame_locator("iframe")
    expect(frame.locator("main")).to_contain_text(AWKWARD.plot[2])
    expect(frame.locator("main .word").first).to_be_visible()
    expect(page.get_by_role("cell", name=AWKWARD.endings[1])).to_be_visible()
    expect(page.get_by_role("cell", name="<b>x</b>")).to_be_visible()


def test_the_readme_and_the_notebook_run(monkeypatch):
    monkeypatch.setattr(metadata, "DEFAULT", "bilstm")
    [shown] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    cells = json.loads((ROOT / "examples/tour.ipynb").read_bytes())["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    names = {}
    for source in shown, *sources:
        *statements, last = source.strip().splitlines()
        exec("\n".join(statements), names)
        assert eval(last, names)._repr_html_()  # as Jupyter shows a cell's last line
