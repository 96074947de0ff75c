"""Users' text as XML may hold it. One character that it forbids would cost the whole class its report or workbook."""

from grader.messages.terminal import printable

_FORBIDDEN = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}  # besides the controls and surrogates that `printable` spells out


def xml_text(text: str) -> str:
    return printable(text).translate(_FORBIDDEN)
