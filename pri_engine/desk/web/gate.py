"""Lets in only the browser that was given the printed link."""

from secrets import compare_digest

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Gate:
    def __init__(self, port: int, secret: str) -> None:
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._secret = secret
        self._cookie = f"unpii-desk-{port}"  # cookies know no ports, and two desks may be open

    def refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host")
        if host not in self._hosts:
            return PlainTextResponse("The desk answers only at its own address.", 403)
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("The desk takes no requests from other sites.", 403)
        if self._has_link(request):
            return None
        # A page on another port of this machine is the same site, so it would bring the cookie.
        is_own = request.headers.get("sec-fetch-site") in (None, "same-origin", "none")
        if is_own and self._is_secret(request.cookies.get(self._cookie)):
            return None
        message = "Open the link that `pri-engine desk` printed. It changes at each start."
        return PlainTextResponse(message, 401)

    def sealed(self, request: Request, response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if self._has_link(request) and response.status_code != 403:
            response.set_cookie(self._cookie, self._secret, httponly=True, samesite="strict")
        return response

    def _has_link(self, request: Request) -> bool:
        return self._is_secret(request.query_params.get("secret"))

    def _is_secret(self, given: str | None) -> bool:
        return given is not None and compare_digest(given.encode(), self._secret.encode())
