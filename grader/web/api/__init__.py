"""The typed JSON API. It takes a token and never a cookie, so another site cannot call it on anyone's behalf."""

from grader.web.api.routes import api

__all__ = ["api"]
