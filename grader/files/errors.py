"""Why a file cannot be read."""

from grader.messages import Message


class FileError(Exception):
    """The file is damaged, of the wrong kind or past a limit. Whoever catches this knows the file's name."""

    def __init__(self, reason: Message, line: int | None = None) -> None:
        super().__init__(reason, line)
        self.reason = reason
        self.line = line

    def __str__(self) -> str:
        return str(self.reason)
