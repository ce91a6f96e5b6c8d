"""A file's bytes, or pasted text, to cells."""

import math

import charset_normalizer

from shrinklab.errors import InputError
from shrinklab.tables.cells import Cells, Progress
from shrinklab.tables.choices import Choices, require_option
from shrinklab.tables.delimited import text_cells
from shrinklab.tables.limits import MAX_BYTES, MEGABYTE
from shrinklab.tables.workbook import workbook_cells

_EXCEL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def _decoded(content: bytes) -> str:
    # Tables are mostly digits and punctuation, which the default threshold would reject as noise.
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_EXCEL_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Nearly any bytes are valid Windows-1252, and the library's own ranking can prefer it to valid UTF-8.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise InputError("The file is not text in a known encoding. Save it as CSV UTF-8 or as an xlsx workbook.")
    return str(match)


def read_cells(content: bytes | str, choices: Choices, progress: Progress = lambda share: None) -> Cells:
    """Depends on the sheet and the separator, and on no other choice."""
    if len(content) > MAX_BYTES:
        raise InputError(
            f"The file is larger than {MAX_BYTES // MEGABYTE} MB, which is the limit. Keep only the columns you need."
        )
    if isinstance(content, bytes):
        if content.startswith(b"PK\x03\x04"):
            require_option("separator", choices.separator, ())
            return workbook_cells(content, choices.sheet, progress)
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError("This is an old xls workbook, or one with a password. Save it as plain xlsx or as CSV.")
        content = _decoded(content)
    require_option("sheet", choices.sheet, ())
    return text_cells(content, choices.separator, progress)
