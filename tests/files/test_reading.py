"""Reading story files. The stories here are model-written."""

import csv
import io
import json
import os
import subprocess
import sys
import tempfile
import tracemalloc
import unicodedata
import zipfile
from dataclasses import replace
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demn.errors import DemnError
from demn.files import MAX_UPLOAD_BYTES, Columns, Upload, read_stories, write_table
from demn.files import text as text_format
from demn.settings import ASSETS
from demn.text.story import Story

STORIES = [
    Story(
        ("Zoë woke at noon.", '"Up," said Dr. Lee.', "It’s café time.", "She had £5; he had none."),
        ("She paid for the tea.", "She bought a car, in cash."),
        "007",
        1,
    ),
    Story(
        ("Raj baked a pie.", "None", "He set it on the sill.", "A crow came by."),
        ("The pie flew off to sea.", "The crust was pecked to bits."),
        "1e3",
        2,
    ),
    Story(
        ("Mo dug a pond.", "It rained all week.", "Frogs moved in.", "They sang at night."),
        ("Mo bought earplugs.", "Mo found the garden silent."),
        "NA",
        1,
    ),
]
NUMBERED = [replace(story, id=str(n)) for n, story in enumerate(STORIES, 1)]
UNLABELLED = [replace(story, answer=None) for story in STORIES]
ROWS = [[story.id, *story.plot, *story.endings, story.answer] for story in STORIES]
SHORT = "id sentence1 sentence2 sentence3 sentence4 ending1 ending2 answer".split()
OFFICIAL = (
    "InputStoryid InputSentence1 InputSentence2 InputSentence3 InputSentence4 "
    "RandomFifthSentenceQuiz1 RandomFifthSentenceQuiz2 AnswerRightEnding"
).split()
HUGGING_FACE = (
    "story_id input_sentence_1 input_sentence_2 input_sentence_3 input_sentence_4 "
    "sentence_quiz1 sentence_quiz2 answer_right_ending"
).split()
TABLE = [SHORT, *ROWS]


def as_text(table, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(table)
    return output.getvalue()


def as_csv(table, **dialect):
    return as_text(table, **dialect).encode()


def as_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def as_jsonl(table):
    return as_lines(*(dict(zip(table[0], row, strict=True)) for row in table[1:]))


def saved(book):
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    return book


def as_xlsx(table):
    return saved(workbook(Sheet=table))


def parquet(table, **options):
    output = io.BytesIO()
    pq.write_table(table, output, **options)
    return output.getvalue()


def as_parquet(table):
    return parquet(pa.table({name: cells for name, *cells in zip(*table, strict=True)}))


def rezipped(data, change):
    output = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return output.getvalue()


FORMATS = [as_csv, as_jsonl, as_xlsx, as_parquet]


def preview(data, limit=100):
    return Upload(data, "", limit).preview()


def read(data):
    """The command line and an upload must agree on every file."""
    stories = list(read_stories(io.BytesIO(data)))
    reading = preview(data).read()
    assert ([row.story for row in reading.rows], reading.broken) == (stories, ())
    return stories


def refusal(data):
    with pytest.raises(DemnError) as caught:
        next(read_stories(io.BytesIO(data)))
    assert str(caught.value).isprintable()
    return str(caught.value)


def labelled(*labels):
    return [SHORT, *([*row[:-1], label] for row, label in zip(ROWS, labels, strict=True))]


@pytest.mark.parametrize("save", FORMATS)
@pytest.mark.parametrize("header", [SHORT, OFFICIAL, HUGGING_FACE])
def test_every_format_with_every_naming_in_any_case_and_order(save, header):
    assert read(save([header, *ROWS])) == STORIES
    shouted = [[f" {name.upper()} " for name in header], *ROWS]
    assert read(save([[row[n] for n in (7, 3, 6, 0, 1, 5, 4, 2)] for row in shouted])) == STORIES


@pytest.mark.parametrize("save", FORMATS)
def test_ids_and_labels_are_optional(save):
    assert read(save([row[1:] for row in TABLE])) == NUMBERED
    assert read(save([row[:-1] for row in TABLE])) == UNLABELLED


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_the_header_is_optional(save):
    assert read(save(ROWS)) == STORIES
    assert read(save([["My stories"], [], *ROWS])) == STORIES
    assert read(save([row[1:] for row in ROWS])) == NUMBERED
    assert read(save([row[:-1] for row in ROWS])) == UNLABELLED


@pytest.mark.parametrize(
    "reshape",
    [
        lambda row: row[:6],  # five sentences: a whole story, or three and two endings?
        lambda row: [row[0], "A Title", *row[1:]],
        lambda row: [row[-1], *row[1:-1]],
    ],
)
def test_an_unclear_file_without_a_header_is_not_guessed(reshape):
    assert "add a row of column names" in refusal(as_csv(map(reshape, ROWS)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_encodings_and_separators(encoding, delimiter):
    assert read(as_text(TABLE, delimiter=delimiter).encode(encoding)) == STORIES
    assert read(as_text(ROWS, delimiter=delimiter).encode(encoding)) == STORIES


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_encoding_of_a_long_file_is_judged_from_its_start(encoding, monkeypatch):
    data = as_text(TABLE * 3).encode(encoding)
    for size in range(200, 320, 4):
        monkeypatch.setattr(text_format, "MAX_UPLOAD_BYTES", size)
        assert list(read_stories(io.BytesIO(data))) == STORIES * 3


@pytest.mark.parametrize(
    "data",
    [
        as_csv(TABLE, lineterminator="\r"),
        as_csv(TABLE, quoting=csv.QUOTE_ALL).replace(b'","', b'", "'),
        b"sep=;\n" + as_csv(TABLE, delimiter=";"),
        unicodedata.normalize("NFD", as_text(TABLE)).encode(),
        as_csv([["Stories, batch 2"], [], SHORT, [""] * 8, ROWS[0], ["  "], *ROWS[1:], []]),
        as_csv([[*row, ""] for row in TABLE]),
        as_csv([SHORT, [*ROWS[0], "", ""], *ROWS[1:]]),
        as_csv([[f" {cell} " for cell in row] for row in TABLE]),
        as_text(TABLE[:2]).encode("utf-8-sig") + as_text([SHORT, *ROWS[1:]]).encode("utf-8-sig"),
        as_xlsx([["Batch 2"], [], *([None, *row] for row in TABLE)]),
        rezipped(as_xlsx(TABLE), lambda xml: xml.replace(b"A1:H4", b"A1:B2")),
        "\n".join("\t".join(map(str, row)) for row in TABLE).encode(),  # quotation marks are text
    ],
    ids=range(12),
)
def test_files_as_people_save_them(data):
    assert read(data) == STORIES


def test_quotation_marks_in_a_plain_tsv_swallow_no_row():
    rows = [["s1", "s2", "e1", "e2"], ['"Hi there.', *"bcd"], [*"efgh"], ['Bye."', *"jkl"]]
    stories = read("\n".join(map("\t".join, rows)).encode())
    assert [story.plot[0] for story in stories] == ['"Hi there.', "e", 'Bye."']


def test_a_header_that_names_columns_which_the_rows_lack():
    data = as_csv([OFFICIAL, *(row[1:-1] for row in ROWS)])
    assert read(data) == [replace(story, answer=None) for story in NUMBERED]
    assert "id column" in preview(data).read().notes[0]
    for save in (as_csv, as_xlsx):
        assert read(save([OFFICIAL, *(row[1:] for row in ROWS)])) == NUMBERED
    assert read(as_csv([OFFICIAL, *(row[:-1] for row in ROWS)])) == UNLABELLED


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        ((1, 1, 0), [2, 2, 1]),
        ((1, 1, 1), [1, 1, 1]),
        (("a", "B", "A"), [1, 2, 1]),
        (("1.0", "", "2,0"), [1, None, 2]),
        (("1E+00", "NA", "２"), [1, None, 2]),
    ],
)
def test_labels(labels, answers):
    assert [story.answer for story in read(as_csv(labelled(*labels)))] == answers


def test_ids_that_read_like_sentences_shift_nothing():
    stories = [replace(story, id="The day that it all went wrong") for story in UNLABELLED]
    rows = [[story.id, *story.plot, *story.endings, ""] for story in stories]
    assert read(as_csv([[*SHORT[:-1], "note"], *rows])) == stories


def test_a_zero_and_a_two_are_refused_with_both_rows():
    data = as_csv(labelled(0, 1, 2))
    assert refusal(data).startswith("Row 4: The answer is 2, but in row 2 it is 0.")
    with pytest.raises(DemnError, match="Row 4"):
        preview(data).read()


def test_a_skipped_row_still_shows_that_answers_count_from_zero():
    table = labelled(1, 0, 1)
    table[2][5] = ""
    reading = preview(as_csv(table)).read()
    assert [row.story.answer for row in reading.rows] == [2, 2]
    assert reading.notes == ("Answers count from 0: 0 is ending 1.",)


def test_plots_of_any_length_are_never_split_again():
    header = [*(f"sentence{n}" for n in range(12, 0, -1)), "ending1", "ending2"]
    long, short = tuple(f"Day {n} came." for n in range(12)), ("It rained. It poured.", "We ran.")
    rows = [[*long[::-1], "Yes.", "No."], [*[""] * 10, *short[::-1], "Yes.", "No."]]
    assert [story.plot for story in read(as_csv([header, *rows]))] == [long, short]


def test_a_plot_in_one_column_is_split():
    story = STORIES[2]
    rows = [[story.id, gap.join(story.plot), *story.endings, 1] for gap in (" ", "\r\n")]
    assert read(as_csv([["id", "Story", "Ending A", "Ending B", "label"], *rows])) == [story] * 2
    assert read(as_csv(rows)) == [story] * 2
    record = {"id": story.id, "plot": " ".join(story.plot), "endings": story.endings, "answer": 1}
    assert read(as_lines(record)) == [story]
    printed = [["plot", "e1", "e2"], [str(list(story.plot)), *story.endings]]
    assert read(as_csv(printed))[0].plot == story.plot


def test_the_shape_of_the_api():
    records = [
        {"id": s.id, "plot": s.plot, "endings": s.endings, "answer": s.answer} for s in STORIES
    ]
    assert read(as_lines(*records)) == STORIES
    assert read(parquet(pa.Table.from_pylist(records))) == STORIES
    assert read(as_lines(records[0]) + as_jsonl([HUGGING_FACE, *ROWS[1:]])) == STORIES


def test_an_id_keeps_the_zeros_that_a_workbook_shows():
    book = workbook(Sheet=[SHORT, [7, *ROWS[0][1:]]])
    book.active["A2"].number_format = "000"
    assert read(saved(book)) == STORIES[:1]


@pytest.mark.parametrize(
    ("header", "line", "cause"),
    [
        ("answer", "Go.,Run.,Yes.,,1", "Ending 2 is empty"),
        ("answer", ",Run.,Yes.,No.,1", "Sentence 1 is empty"),
        ("answer", "Go.,Run.,Yes.,No.,3", 'The answer is "3"'),
        ("answer", "Go.,Run, Al.,Yes.,No.,1", "5 columns but this row has 6"),
        ("answer", "Go.,Run, Al.,Yes.,No.,", 'The answer is "No."'),
        ("answer", "Go.,Yes.,No.,1", "a cell before it is missing"),
        ("answer", "Go.,Yes.,No.,1,", "a cell before it is missing"),
        ("note", "Go.,Run, Al.,Yes.,No.,", "5 columns but this row has 6"),
        ("note", "Go.,Yes.,No.,Checked.", "5 columns but this row has 4"),
        ("answer", '"Go.,Run.,Yes.,No.,1', "quotation mark"),
        ("answer", '"Go," I said.,Run.,Yes.,No.,1', "quotation mark"),
        ("answer", "Go.,#NAME?,Yes.,No.,1", "#NAME?"),
        ("answer", "Go.\0,Run.,Yes.,No.,1", "NUL"),
        ("answer", ",,,,9", "not a story"),
        ("answer", "Go" + " on" * 300 + ",Run.,Yes.,No.,1", "the limit is 300"),
    ],
    ids=lambda value: value[:24].replace("\0", ""),
)
def test_a_broken_row_is_named_and_costs_no_other_row(header, line, cause):
    good = "Sit.,Eat.,Yes.,No.,1"
    data = "\n".join([f"s1,s2,e1,e2,{header}", good, "", line, good, good]).encode()
    message = refusal(data)
    assert message.startswith("Row 4: ")
    assert cause in message
    reading = preview(data).read()
    assert [str(row) for row in reading.broken] == [message]
    assert [(row.row, row.story.id) for row in reading.rows] == [(2, "1"), (5, "3"), (6, "4")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"plot": ["Go.", "Run."], "endings": ["Yes."', "not valid JSON"),
        ("[1, 2]", "not a JSON object"),
        ('{"plot": ["Go.", "Run."], "endings": ["A.", "B.", "C."]}', "this one has 3"),
        ('{"plot": ["Go.", ["Run."]], "endings": ["Yes.", "No."]}', "must be text"),
        ('{"plot": ["Go.", "Run."], "endings": ["Yes.", "No."], "answer": true}', '"True"'),
        ('{"plot": ["Go.", "Run."]}', "no column for ending 1"),
        ('{"id": "\\ud83d"}', "broken Unicode"),
        ('{"id": 1, "id": 2}', "twice"),
        ('{"id": ' + "[" * 100_000, "too deeply"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_json_line(line, cause):
    data = as_jsonl(TABLE) + line.encode()
    assert refusal(data).startswith("Row 4: ")
    reading = preview(data).read()
    assert [row.story for row in reading.rows] == STORIES
    assert cause in reading.broken[0].cause


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n,,,\r\n", "empty"),
        (as_xlsx([]), "empty"),
        (as_csv([SHORT]), "no stories"),
        (as_csv([[*"abcdefgh"], *ROWS]), 'found "a", "b"'),
        (as_csv([[*SHORT[:-1], "ending3"], *ROWS]), 'also a column "ending3"'),
        (as_csv([[*SHORT[:-1], "sentence6"], *ROWS]), "no column for sentence 5"),
        (as_csv([[*SHORT[:-1], "ending1"], *ROWS]), "mean the same"),
        (as_csv([ROWS[0], SHORT, *ROWS]), "Row 1: This story is above the header"),
        (as_csv([*TABLE, SHORT[::-1], ROWS[0][::-1]]), "Row 5 is a second, different header"),
        (as_csv([SHORT, *([*row, 1] for row in ROWS)]), "8 columns but this row has 9"),
        (as_text(TABLE).encode("utf-16-le"), "save it as UTF-8"),
        (bytes(range(256)), "save it as UTF-8"),
        (b'[{"plot": "Go. Run."},\n]', "not valid JSON"),
        (b"\x1f\x8b\x08", "cut short"),
        (b"\xd0\xcf\x11\xe0\xa1", "save it as XLSX"),
        (as_xlsx(TABLE)[:-40], "damaged"),
        (rezipped(as_xlsx(TABLE), lambda xml: xml[:900]), "damaged"),
        (as_parquet(TABLE)[:-40], "damaged"),
        (b"x" * 2**21, "Line 1 has over a million"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(data, cause):
    assert cause in refusal(data)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([save(TABLE) for save in FORMATS]), st.data())
def test_a_damaged_file_gives_stories_or_one_line(data, draw):
    start = draw.draw(st.integers(0, len(data)))
    patch = draw.draw(st.binary(max_size=4) | st.sampled_from([b'"', b",", b"\n", b"\t", b"}"]))
    data = data[:start] + patch + data[start + draw.draw(st.integers(0, 4)) :]
    try:
        outcome = len(read(data)) == len(STORIES)
    except DemnError as error:
        outcome = str(error).isprintable()
    assert outcome


def test_paths(tmp_path):
    with pytest.raises(DemnError, match=r"^gone\.csv: .*no such file"):
        next(read_stories(tmp_path / "gone.csv"))
    with pytest.raises(DemnError, match="cannot be read"):
        next(read_stories(tmp_path))
    (tmp_path / "misnamed.csv").write_bytes(as_xlsx(TABLE))
    assert list(read_stories(tmp_path / "misnamed.csv")) == STORIES


@pytest.mark.parametrize("save", FORMATS)
def test_a_pipe(save):
    out, into = os.pipe()
    os.write(into, save(TABLE))
    os.close(into)
    with open(out, "rb") as pipe:
        assert list(read_stories(pipe)) == STORIES
        assert not pipe.closed


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(text_format, "MAX_UPLOAD_BYTES", 4096)  # the sample of the encoding

    def peak(copies):
        path = tmp_path / "long.csv"
        path.write_bytes(as_csv([SHORT, *ROWS * copies]))
        tracemalloc.start()
        count = sum(1 for _ in read_stories(path))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert count == 3 * copies
        return most

    assert peak(100) + 100_000 > peak(700)


def test_reading_a_csv_imports_nothing_heavy():
    script = (
        "import sys; from demn.files import read_stories; list(read_stories(sys.stdin.buffer));"
        "print({'spacy', 'torch', 'pyarrow', 'openpyxl', 'pandas'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    output = subprocess.check_output([sys.executable, "-c", script], input=as_csv(TABLE), cwd=root)
    assert output.strip() == b"set()"


def test_the_examples():
    with open(ASSETS / "examples.csv", encoding="utf-8", newline="") as file:
        expected = [(row["id"], int(row["answer"])) for row in csv.DictReader(file)]
    assert [(s.id, s.answer) for s in read_stories(ASSETS / "examples.csv")] == expected


def test_sheets():
    book = workbook(Notes=[["Read me first"]], Empty=[], Batch=TABLE, Old=TABLE[:2])
    upload = Upload(saved(book), "book.xlsx", 100)
    assert upload.sheets == ("Notes", "Empty", "Batch", "Old")
    assert (upload.preview().sheet, upload.preview("Old").count) == ("Batch", 1)
    with pytest.raises(DemnError, match="no sheet"):
        upload.preview("New")
    assert '("Batch", "Old")' in refusal(saved(book))
    book["Old"].sheet_state = "hidden"
    assert read(saved(book)) == STORIES


@pytest.mark.parametrize("save", FORMATS)
def test_a_person_maps_columns_with_other_names(save):
    header = ["ref", "first", "second", "third", "fourth", "left", "right", "score"]
    shown = preview(save([header, *ROWS]))
    assert (shown.columns, shown.count) == (tuple(header), 3)
    assert shown.first_rows[0] == dict(zip(header, map(str, ROWS[0]), strict=True))
    assert "no column for the plot" in shown.problem
    plot = tuple(header[1:5])
    rows = shown.read(Columns(plot, "left", "right", "ref", "score")).rows
    assert [row.story for row in rows] == STORIES
    rows = shown.read(Columns(plot, right_ending="right", wrong_ending="left")).rows
    assert [row.story for row in rows] == [replace(story, answer=2) for story in NUMBERED]
    assert list(rows[0].extras) == ["ref", "score"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ending2": "ending1"}, "used twice"),
        ({"ending2": ""}, "no column for ending 2"),
        ({"id": "key"}, 'no column called "key"'),
        ({"id": "", "right_ending": "id"}, "not both"),
    ],
)
def test_a_faulty_mapping_is_refused(change, cause):
    shown = preview(as_csv(TABLE))
    with pytest.raises(DemnError, match=cause):
        shown.read(replace(shown.guess, **change))


def test_a_person_says_that_the_first_row_is_a_story():
    upload = Upload(b"ana ran,she fell,she cried,she won\nbo ate,he slept,he woke,he flew", "", 9)
    assert (upload.preview().has_header, upload.preview().count) == (True, 1)
    shown = upload.preview(header=False)
    rows = shown.read(Columns(shown.columns[:2], *shown.columns[2:])).rows
    assert [row.story.plot for row in rows] == [("ana ran", "she fell"), ("bo ate", "he slept")]


def test_extra_columns_are_carried():
    table = [["", *SHORT, "score", "score", ""], [0, *ROWS[0], -0.5, "None", None]]
    [row] = preview(as_xlsx(table)).read().rows
    assert row.extras == {"column 1": 0, "score": -0.5, "score (2)": "None"}


@pytest.mark.parametrize("save", FORMATS)
def test_the_story_limit(save):
    assert preview(save(TABLE), limit=3).count == 3
    with pytest.raises(DemnError, match="more than 2 stories"):
        preview(save(TABLE), limit=2)


def test_the_limit_on_cells():
    header = [*SHORT, *(f"extra {n}" for n in range(492))]
    with pytest.raises(DemnError, match="2,000,000 cells"):
        preview(as_csv([header, *[["x"]] * 4001]), limit=25_000)
    assert "500 columns" in refusal(as_csv([[*header, "one more"], *ROWS]))


def test_an_upload_of_endless_empty_objects_is_refused_unread():
    with pytest.raises(DemnError, match="lists and objects"):
        Upload(b"[" + b"{}," * 400_000 + b"{}]", "", 100)


@pytest.mark.parametrize("save", [as_csv, as_jsonl])
def test_an_upload_knows_how_much_memory_its_stories_will_hold(save):
    header = [*SHORT, *(f"extra {n}" for n in range(200))]
    upload = Upload(save([header, *[[*ROWS[2], *map(str, range(100, 300))]] * 100]), "", 100)
    preview(save(TABLE)).read()  # loads the vocabulary
    tracemalloc.start()
    shown = upload.preview()
    kept = shown.read()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(kept.rows) == 100
    assert 0.5 * shown.memory < held < 1.1 * shown.memory


def repeats(count):
    return pa.DictionaryArray.from_arrays([0] * count, ["x" * 2**20])


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"\n" * (MAX_UPLOAD_BYTES + 1),
        lambda: rezipped(as_xlsx(TABLE), lambda xml: xml + b" " * MAX_UPLOAD_BYTES),
        lambda: parquet(pa.table({"plot": ["x" * (MAX_UPLOAD_BYTES + 1)]}), compression="zstd"),
        lambda: parquet(pa.table({"plot": repeats(11)}), store_schema=False),
        lambda: parquet(pa.table({"plot": repeats(11).cast(pa.large_string())})),
        lambda: parquet(pa.table({"plot": pa.ListArray.from_arrays([0, 11], repeats(11))})),
        lambda: parquet(pa.table({"plot": pa.repeat(0, 2_000_000)})),
    ],
    ids=["csv", "xlsx", "parquet", "repeats", "large repeats", "nested repeats", "rows"],
)
def test_the_size_limit_holds_after_unpacking(make):
    with pytest.raises(DemnError, match="than 10 MB"):
        Upload(make(), "", 100)


def test_a_workbooks_tags_do_not_count_while_stories_account_for_them(monkeypatch):
    """The owner's limits, at a hundredth of their size."""
    monkeypatch.setattr("demn.files.sheet.MAX_UPLOAD_BYTES", MAX_UPLOAD_BYTES // 100)
    rows = [
        [f"{n:036}", *[f"On day {n} Mo dug a pond, bit {k} of the garden." for k in range(6)], 1]
        for n in range(250)
    ]
    data = as_xlsx([SHORT, *rows])
    assert sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 150_000
    assert len(preview(data, limit=250).read().rows) == 250


@pytest.mark.parametrize(
    ("padding", "limit"),
    [(b" ", 25_000), (b"<!-- -->", 25_000), (b"<a" + b" " * 999 + b"/>", 25_000), (b"<a/>", 2500)],
    ids=["text", "comments", "long tags", "more tags than stories need"],
)
def test_a_small_workbook_that_unpacks_past_the_limit_is_refused_on_opening(padding, limit):
    data = rezipped(as_xlsx(TABLE), lambda xml: xml + padding * (11 * 2**20 // len(padding)))
    assert len(data) < 100_000
    with pytest.raises(DemnError, match="unpacks to more than 10 MB"):
        Upload(data, "", limit)


@pytest.mark.parametrize("answer", [1, 2])
def test_an_upload_says_that_a_right_ending_column_fixes_the_answer(answer):
    endings = ["right ending", "wrong ending"][:: 1 if answer == 1 else -1]
    reading = preview(as_csv([[*SHORT[:5], *endings], *(row[:7] for row in ROWS)])).read()
    assert {row.story.answer for row in reading.rows} == {answer}
    assert f"every story's answer is {answer}." in reading.notes[0]


def test_the_gaps_in_a_workbook_count_as_unpacked(monkeypatch):
    monkeypatch.setattr("demn.files.sheet.MAX_UPLOAD_BYTES", 100_000)
    book = workbook(Sheet=TABLE)
    for row in range(5, 15):
        book.active[f"XFD{row}"] = " "
    with pytest.raises(DemnError, match="unpacks"):
        preview(saved(book))


@pytest.mark.parametrize("save", FORMATS)
def test_an_upload_and_its_export_never_touch_the_disk(save, tmp_path, monkeypatch):
    data = save(TABLE)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "nowhere"))
    rows = preview(data).read().rows
    assert write_table([{"id": row.story.id} for row in rows], "xlsx").startswith(b"PK")
