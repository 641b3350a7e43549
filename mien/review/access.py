"""Who may use the page: the owner, and no other website that is open in their browser."""

import hmac
import ipaddress
import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from mien.review.rendering import problem, render

COOKIE = "mien_review"
MAX_BODY = 200_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Access:
    """Middleware. The token comes as a bearer header, or once from the sign-in form or `?token=`, for a cookie."""

    def __init__(self, token: str | None) -> None:
        self._token = token or ""
        # A cookie goes to every port of a host, so it must not be the token, which opens the NLG server too.
        self._session = hmac.new(self._token.encode(), COOKIE.encode(), "sha256").hexdigest()

    async def __call__(self, request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = self._refusal(request) or await self._sign_in(request) or await call_next(request)
        response.headers.update(HEADERS)
        return response

    def _refusal(self, request: Request) -> Response | None:
        # A website can point a name of its own at 127.0.0.1, and would then count as this page's origin.
        if not self._token and not _is_loopback(request.headers.get("host", "")):
            return problem(403, "Open this page at 127.0.0.1 or localhost, or set MIEN_TOKEN to use another name.")
        if _from_another_site(request):
            return problem(403, "Another website made this request, so it was refused.")
        if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > MAX_BODY:
            return problem(413, "That is more than this page accepts.")
        return None

    async def _sign_in(self, request: Request) -> Response | None:
        """Answer in the page's place, unless the request may pass."""
        path = request.scope["path"]
        if not self._token or path == "/health" or path.startswith("/static/"):
            return None
        offered = (await request.form()).get("token") if path == "/sign-in" else request.query_params.get("token")
        if _same(offered, self._token):
            wanted = request.url.remove_query_params("token")
            response = RedirectResponse(f"{'/' if path == '/sign-in' else ''}?{wanted.query}", 303)
            response.set_cookie(COOKIE, self._session, httponly=True, samesite="lax", secure=wanted.is_secure)
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if offered is None and (_same(request.cookies.get(COOKIE), self._session) or _same(bearer, self._token)):
            return None
        return render("sign_in.html", 401, wrong=offered is not None)


def _same(offered: object, secret: str) -> bool:
    return isinstance(offered, str) and secrets.compare_digest(offered.encode(), secret.encode())


def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _from_another_site(request: Request) -> bool:
    """Tell whether a browser sent this for another origin, other than by following a link here."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not followed_link
    # Browsers send that header only to loopback and over HTTPS, and this one with every form.
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
