"""Story files in, result files out. docs/files.md describes what is read and written."""

from demn.files.columns import Columns
from demn.files.stories import BrokenRow, StoryRow
from demn.files.stream import read_rows, read_stories
from demn.files.upload import MAX_UPLOAD_BYTES, ParsedFile, Preview, Upload
from demn.files.writer import MEDIA_TYPES, Format, story_cells, stream_table, write_table

__all__ = [
    "MAX_UPLOAD_BYTES",
    "MEDIA_TYPES",
    "BrokenRow",
    "Columns",
    "Format",
    "ParsedFile",
    "Preview",
    "StoryRow",
    "Upload",
    "read_rows",
    "read_stories",
    "story_cells",
    "stream_table",
    "write_table",
]
