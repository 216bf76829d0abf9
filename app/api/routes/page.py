"""The web page. It holds no data, so it is open, and asks for the key itself."""

from pathlib import Path

from fastapi import Request, Response
from starlette.staticfiles import StaticFiles

from worldlink.app.api.routing import router

showing = router("Page", "open")
ROUTERS = (showing,)

_FILES = StaticFiles(directory=Path(__file__).parents[2] / "web")
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # The browser then refuses to parse any string as HTML.
)
# no-cache: after an upgrade, a browser must not mix old modules with new ones.
_HEADERS = {"Content-Security-Policy": "; ".join(_POLICY), "Cache-Control": "no-cache"}


@showing.get("/", include_in_schema=False)
async def page(request: Request) -> Response:
    return await page_file("index.html", request)


@showing.get("/web/{path:path}", include_in_schema=False)
async def page_file(path: str, request: Request) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    if path.endswith(".js"):  # Python asks the system for the type, and Windows may say text/plain.
        response.headers["Content-Type"] = "text/javascript; charset=utf-8"
    return response
