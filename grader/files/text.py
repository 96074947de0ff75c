"""Bytes to text."""

from grader.files.errors import FileError
from grader.messages import _

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")


def decode(data: bytes) -> str:
    # ASCII needs no detector, which costs more than all the rest of reading and marking a file.
    if data.isascii() and 0 not in data:
        return data.decode()
    import chardet

    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"]
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        raise FileError(_("This is not a text file. Save it as plain text in UTF-8.")) from None
