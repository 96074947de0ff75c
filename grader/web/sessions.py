"""Django's sessions in the database, such that any machine can read them and a copy of the table signs nobody in."""

import json
from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.base_session import AbstractBaseSession
from django.utils import timezone

from grader.web.models import digest_of


class SessionStore(db.SessionStore):
    """The data never leaves the database, so it is not signed: that would add only the need to share a key."""

    def encode(self, session_dict: dict[str, Any]) -> str:
        return json.dumps(session_dict)

    def load(self) -> dict[str, Any]:
        live = self.model.objects.filter(pk=_stored(self.session_key), expire_date__gt=timezone.now())
        for data in live.values_list("session_data", flat=True):
            return dict(json.loads(data))
        self._session_key = None
        return {}

    def create_model_instance(self, data: dict[str, Any]) -> AbstractBaseSession:
        row = super().create_model_instance(data)
        row.session_key = _stored(row.session_key)
        return row

    def exists(self, session_key: str) -> bool:
        return super().exists(_stored(session_key))

    def delete(self, session_key: str | None = None) -> None:
        super().delete(_stored(session_key or self.session_key))


def _stored(key: str | None) -> str:
    return digest_of(key or "")[:40]  # the width of Django's column
