"""Where the service is reached."""

from urllib.parse import urlsplit

from grader.messages.faults import UsageError

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def origin_of(url: str, *, bare: bool = True) -> str:
    """The scheme, host and port, as a browser writes them. Unless `bare`, a page's address will do."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not host or not host.isprintable() or " " in host or parts.scheme not in ("http", "https"):
        raise UsageError("The service's address starts with http:// or https://, as in https://grader.example.edu.")
    if bare and (parts.path.strip("/") or parts.query):
        raise UsageError("The service needs a host name or port of its own. Give its address without a path.")
    usual = port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{bracketed(host)}" + ("" if usual else f":{port}")


def bracketed(host: str) -> str:
    """A host as it stands in a URL."""
    return f"[{host}]" if ":" in host else host


def host_of(origin: str) -> str:
    return bracketed(urlsplit(origin).hostname or "")
