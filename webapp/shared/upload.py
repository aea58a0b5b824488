"""From an uploaded file to stories: the preview, the person's choices, and their consent."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from demn.errors import DemnError
from demn.files import MAX_UPLOAD_BYTES, Columns, ParsedFile, Preview, StoryRow, Upload
from demn.view.wording import counted
from webapp import compat
from webapp.shared import plain, widgets
from webapp.shared.preview import broken_rows, first_rows
from webapp.shared.upload_memory import Reservation

T = TypeVar("T")
VISITOR_STORIES = 2_500
OWNER_STORIES = 25_000

_NUMBERED = {"ending1": "Ending 1", "ending2": "Ending 2", "answer": "Answer (optional)"}
_RIGHT_AND_WRONG = {"right_ending": "Right ending", "wrong_ending": "Wrong ending"}
_readers = threading.Semaphore(2)  # reading takes more memory than what is kept


@dataclass(frozen=True, eq=False)
class Chosen:
    """The same object on every rerun, until the file or a choice about it changes."""

    name: str  # the file's, so never show it as Markdown
    rows: list[StoryRow]


@dataclass
class _File:
    """Outlives the uploader, which forgets its file when the person visits another page."""

    id: str
    name: str
    data: bytes
    slot: str  # its key in the session's state
    owner: bool = False
    refusal: str = ""  # why it could not be opened; its data is then not kept
    sheet: str = ""  # the first with stories, until the person picks one
    header: bool | None = None
    results: dict[str, tuple[object, Any]] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def table_key(self) -> str:
        return f"{self.id}-{self.sheet}-{self.header}"

    def once(self, step: str, inputs: object, work: Callable[[], T]) -> T:
        """The step's last result or refusal, unless its inputs have changed."""
        with self.lock:  # a rerun can start while the last run is still reading
            if step not in self.results or self.results[step][0] != inputs:
                self.results.pop(step, None)  # which makes room for the new one
                with st.spinner("Reading the file"), _readers:
                    try:
                        self.results[step] = inputs, work()
                    except DemnError as error:
                        self.results[step] = inputs, str(error)
            result = self.results[step][1]
        if isinstance(result, str):
            raise DemnError(result)
        return result


def choose_stories(key: str, max_stories: int) -> Chosen | None:
    """Draws the uploader and the preview. None until the stories are usable."""

    slot = f"{key}-file"

    def hold() -> None:
        sent, last = st.session_state[key], st.session_state.get(slot)
        if sent and last and sent.file_id == last.id:  # Streamlit has noticed the release below
            return
        forget(key)
        if hasattr(sent, "getvalue"):
            st.session_state[slot] = _File(sent.file_id, sent.name, sent.getvalue(), slot)
            compat.release_upload(sent.file_id)

    plain.style()
    st.file_uploader(
        f"CSV, TSV, XLSX, JSON or Parquet, zipped or not, with up to {max_stories:,} stories",
        key=key,
        on_change=hold,
        max_upload_size=MAX_UPLOAD_BYTES >> 20,
    )
    file: _File | None = st.session_state.get(slot)
    if not file:
        return None
    file.owner = max_stories > VISITOR_STORIES

    def open_file() -> Upload:
        if file.refusal:
            raise DemnError(file.refusal)
        try:
            upload = Upload(file.data, file.name, max_stories)
            Reservation(upload.memory, owner=file.owner).tie_to(upload)
        except DemnError as error:
            file.data, file.refusal = b"", str(error)
            raise
        return upload

    try:
        return _choose(file, _preview(file, file.once("open", max_stories, open_file)))
    except DemnError as error:
        plain.notice(f"{file.name}: {error}", "problem")
        return None


def forget(key: str) -> None:
    """Lets go of the file that `choose_stories` holds under this key."""
    st.session_state.pop(f"{key}-file", None)


def _preview(file: _File, upload: Upload) -> Preview:
    """The sheet and the header can be chosen also where the present choice is refused."""
    preview = None
    place = st.container()  # keeps the controls where they are, with or without a spinner
    try:
        with place:
            preview = file.once(
                "preview", (upload, file.table_key), lambda: upload.preview(file.sheet, file.header)
            )
        return preview
    finally:
        _table_controls(file, upload.sheets, preview)


def _table_controls(file: _File, sheets: tuple[str, ...], preview: Preview | None) -> None:
    sheet_key, header_key = f"{file.table_key}-sheet", f"{file.table_key}-header"

    slot = file.slot

    # Streamlit keeps callbacks for the whole session, so these must not hold the file itself.
    def pick(sheet: str, header: bool | None) -> None:
        if held := st.session_state.get(slot):
            held.sheet, held.header = sheet, header

    def pick_sheet() -> None:
        pick(st.session_state[sheet_key] or "", None)

    def pick_header() -> None:
        pick(sheet, st.session_state[header_key])

    sheet, header = (preview.sheet, preview.has_header) if preview else (file.sheet, file.header)
    with widgets.row():
        if preview:
            plain.notice(f"{file.name}: {counted(preview.count, 'row')}", "line")
        if len(sheets) > 1:
            shown = sheets.index(sheet) if sheet else None
            st.selectbox("Sheet", sheets, shown, key=sheet_key, on_change=pick_sheet, width=240)
        if header is not None:
            st.toggle("First row is a header", header, key=header_key, on_change=pick_header)


def _choose(file: _File, preview: Preview) -> Chosen | None:
    table = st.container()
    with st.expander("Columns", expanded=bool(preview.problem), key=f"{file.table_key}-columns"):
        columns = _map_columns(file.table_key, preview)
    table.html(first_rows(preview, columns))
    if columns.problem:
        plain.notice(f"{columns.problem} Choose under Columns.", "warning")
        return None
    if preview.problem and columns == preview.guess:
        plain.notice(preview.problem, "warning")
        if not _agreed("The columns above are right", f"{file.table_key}-sure"):
            return None

    def read() -> tuple[ParsedFile, Chosen]:
        room = Reservation(preview.memory, owner=file.owner)
        reading = preview.read(columns)
        room.tie_to(reading.rows[0] if reading.rows else reading)  # results share the rows
        return reading, Chosen(file.name, list(reading.rows))

    with st.container():
        reading, chosen = file.once("read", (preview, columns), read)
        for note in reading.notes:
            plain.notice(note)
    if reading.broken:
        broken = counted(len(reading.broken), "broken row")
        plain.notice(f"The file has {broken}.", "warning")
        st.html(broken_rows(reading.broken))
        if not reading.rows:
            raise DemnError("No row is a story. Check the columns, or mend the file.")
        label = f"Skip {broken} and use the other {len(reading.rows):,}"
        if not _agreed(label, f"{file.table_key}-skip-{hash(reading.broken)}"):
            return None
    return chosen


def _map_columns(key: str, preview: Preview) -> Columns:
    """Column names appear only as options of select boxes, which do not read Markdown."""
    names, guess = preview.columns, preview.guess
    plot = st.multiselect(
        "Plot: one column, or one for each sentence in reading order",
        names,
        guess.plot,
        key=f"{key}-plot",
        persist_state="session",
    )
    by_column = st.toggle(
        "One column is always the right ending",
        bool(guess.right_ending or guess.wrong_ending),
        key=f"{key}-by-column",
        persist_state="session",
    )
    parts = (_RIGHT_AND_WRONG if by_column else _NUMBERED) | {"id": "Id (optional)"}
    picked = {}
    for place, (part, label) in zip(st.columns(len(parts)), parts.items(), strict=True):
        options = ("", *names)
        picked[part] = place.selectbox(
            label,
            options,
            options.index(getattr(guess, part)),
            lambda name: name or "(no column)",
            key=f"{key}-{part}",
            persist_state="session",
        )
    return Columns(tuple(plot), **picked)


def _agreed(label: str, key: str) -> bool:
    return st.checkbox(label, key=key, persist_state="session")
