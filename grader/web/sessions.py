"""Sessions that any machine on the database can read, whatever its secret key."""

import json
from typing import Any

from django.contrib.sessions.backends import db


class SessionStore(db.SessionStore):
    """The data never leaves the database, so a signature would add only the need to share a key."""

    def encode(self, session_dict: dict[str, Any]) -> str:
        return json.dumps(session_dict)

    def decode(self, session_data: bytes | str) -> dict[str, Any]:
        return dict(json.loads(session_data))
