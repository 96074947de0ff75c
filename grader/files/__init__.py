"""Bytes to text and tables, and safe writes."""

from grader.files.cells import as_text
from grader.files.errors import FileError
from grader.files.tables import DateCell, Row, Table, read_sheets, read_table, split_header
from grader.files.text import decode
from grader.files.writing import safe_name, write_atomically
from grader.files.yaml_text import YamlDocument, load_yaml

__all__ = [
    "DateCell",
    "FileError",
    "Row",
    "Table",
    "YamlDocument",
    "as_text",
    "decode",
    "load_yaml",
    "read_sheets",
    "read_table",
    "safe_name",
    "split_header",
    "write_atomically",
]
