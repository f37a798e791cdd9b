"""Who may see the dashboard, and act on it."""

import base64
import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response

from brinell.monitoring.plant_file import is_loopback

Next = Callable[[Request], Awaitable[Response]]


def guard(token: str | None) -> Callable[[Request, Next], Awaitable[Response]]:
    async def guarded(request: Request, call_next: Next) -> Response:
        headers = request.headers
        if token and not _carries(token, headers.get("authorization", "")):
            return Response("The password is the token.", 401, {"WWW-Authenticate": "Basic"})
        # Another site can point its own name at this computer, but cannot hide that name.
        if not token and not is_loopback(request.url.hostname or ""):
            return Response("Without a token, only localhost is served.", 403)
        origin = headers.get("origin")
        is_foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
        is_foreign |= headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if is_foreign and request.method not in ("GET", "HEAD"):
            return Response("Another site's page may not act here.", 403)
        response = await call_next(request)
        response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
        response.headers["Cache-Control"] = "no-store"
        return response

    return guarded


def _carries(token: str, authorization: str) -> bool:
    """As a bearer token, or as the password of any user, which a browser asks for."""
    scheme, _, given = authorization.partition(" ")
    try:
        is_basic = scheme.casefold() == "basic"
        secret = base64.b64decode(given).partition(b":")[2] if is_basic else given.encode()
    except ValueError:
        return False
    return secrets.compare_digest(secret, token.encode())
