"""Zips whose bytes depend on their files alone, and not on the clock or the machine."""

import io
import stat
import zipfile
from collections.abc import Container, Mapping

_UNIX = 3


def zip_bytes(files: Mapping[str, bytes], *, executable: Container[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = _UNIX  # or a zip made on Windows would lose its modes
            member.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
