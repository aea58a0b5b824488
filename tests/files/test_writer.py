"""Writing result files."""

import csv
import io
import json
import tracemalloc

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demn.errors import DemnError
from demn.files import MEDIA_TYPES, Upload, read_stories, story_cells, stream_table, write_table
from demn.text.story import Story

FORMULAS = ["=1+1", "@x", "-ok", "+1+1", "\t=1", "\r=1", "  =1", "＝1", "-1+2", "a;=1;", "a\n=1"]
ROW = {text: text for text in FORMULAS}
STORY = Story(("Mo dug a pond.", "It rained."), ("It filled.", "It dried."), "007", 1)


def csv_rows(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def xlsx_rows(data):
    return list(openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows())


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_csv_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(delimiter):
    cells = [cell for row in csv_rows(write_table([ROW], "csv"), delimiter) for cell in row]
    assert cells
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]


def test_no_xlsx_cell_is_a_formula_or_an_error():
    header, row = xlsx_rows(write_table([{**ROW, "#N/A": "#N/A"}], "xlsx"))
    assert {cell.data_type for cell in (*header, *row)} == {"s"}
    assert [cell.value for cell in row[:4]] == FORMULAS[:4]
    assert all(cell.quotePrefix for cell in row[:4])


def test_json_lines_is_exact():
    row = {**ROW, "text": " é\u2028\0\ud83d", "numbers": [-0.1, 10**30], "none": None}
    [line] = write_table([row], "jsonl").decode().splitlines()
    assert json.loads(line) == row
    assert write_table([{"score": float("nan")}], "jsonl") == b'{"score": null}\n'


def test_numbers_stay_numbers_and_text_stays_text():
    row = {"margin": -3.25, "count": -1, "carried": "-0.5", "id": "007", "long": 10**17 + 1}
    assert csv_rows(write_table([row], "csv"))[1] == list(map(str, row.values()))
    cells = xlsx_rows(write_table([row], "xlsx"))[1]
    assert [cell.value for cell in cells] == [-3.25, -1, "-0.5", "007", "100000000000000001"]


def test_a_longer_plot_keeps_its_sentences_together():
    longer = Story((*STORY.plot, "It poured."), STORY.endings)
    header, *_ = csv_rows(write_table(map(story_cells, [STORY, longer]), "csv"))
    assert header == ["id", "sentence1", "sentence2", "sentence3", "ending1", "ending2", "answer"]


@pytest.mark.parametrize("format", MEDIA_TYPES)
def test_extras_carry_through_without_replacing_a_story_or_a_result(format):
    extras = {"note": "=1+1", "choice": "mine", "Sentence 3": "Unused.", "InputStoryid": "x"}
    data = write_table([story_cells(STORY, {"choice": "B"}, extras)], format)
    [row] = Upload(data, "", 1).preview().read().rows
    assert row.story == STORY
    assert row.extras == {
        "choice": "B",
        "note": "=1+1",
        "file choice": "mine",
        "file Sentence 3": "Unused.",
        "file InputStoryid": "x",
    }


@pytest.mark.parametrize("format", MEDIA_TYPES)
def test_a_streamed_export_needs_no_more_memory_for_more_rows(format):
    def peak(count):
        def rows():
            return ({f"c{k}": f"{n} {k} " * 30 for k in range(5)} for n in range(count))

        tracemalloc.start()
        size = sum(map(len, stream_table(rows, format)))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert size > 20 * count
        return most

    peak(1)  # imports
    assert peak(1000) < peak(200) + 200_000


def test_a_stream_is_refused_before_its_first_piece_and_may_be_dropped_halfway():
    rows = [{"note": str(n) * 50, "n": n / 7} for n in range(9000)]
    with pytest.raises(DemnError, match="Cell A9002"):
        stream_table([*rows, {"note": "x" * 40_000}].__iter__, "xlsx")
    pieces = stream_table(rows.__iter__, "xlsx")
    assert next(pieces).startswith(b"PK")
    pieces.close()


def test_what_cannot_be_written_is_refused():
    with pytest.raises(DemnError, match="Cell A2"):
        write_table([{"note": "x" * 40_000}], "xlsx")
    with pytest.raises(DemnError, match="unknown"):
        write_table([], "xls")


PIECES = st.lists(
    st.sampled_from([*"'\"=+-@;,|\t\n \x0b\x85\u2028é😀<&\\1", "_x000D_"]), max_size=3
)
TEXT = st.tuples(PIECES, PIECES).map(lambda ends: "".join([*ends[0], "word", *ends[1]]).strip())
STORIES = st.builds(
    Story,
    st.lists(TEXT, min_size=2, max_size=12).map(tuple),
    st.tuples(TEXT, TEXT),
    TEXT | st.sampled_from(["007", "-1", "1.0", "None"]),
    st.sampled_from([1, 2, None]),
)


@pytest.mark.parametrize("format", MEDIA_TYPES)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(stories=st.lists(STORIES, min_size=1, max_size=3))
def test_an_export_reads_back_as_the_same_stories(format, stories):
    data = write_table(map(story_cells, stories), format)
    assert list(read_stories(io.BytesIO(data))) == stories
