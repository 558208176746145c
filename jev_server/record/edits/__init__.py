"""What the text of an edit shows. The text is read once, boiled down to a note, and never kept."""

from jev_server.record.edits.reader import in_inline_tests, line_digest, note_edit, read_edit

__all__ = ["in_inline_tests", "line_digest", "note_edit", "read_edit"]
