"""Users' text as a terminal may show it."""

import re

# Controls, line separators, and the marks that reorder text from right to left.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# CI runners obey `::command` at the start of a line, and `##[command]` anywhere in it.
_COMMAND = re.compile(r"^\s*:(?=:)|##(?=\[)")


def printable(text: str) -> str:
    """The text on one line, with each character that a terminal would act on spelt out."""
    text = _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return _COMMAND.sub(r"\g<0> ", text) if "::" in text or "##[" in text else text
