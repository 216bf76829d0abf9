"""The small page that OpenRefine shows for an entity, in a frame or in a tab."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from html import escape

from worldlink.app.reconciliation.entities import lead
from worldlink.index.entity import Entity

_DESCRIPTION_CHARACTERS, _ALIASES = 2000, 12
_STYLE = (
    "body{font:14px/1.45 system-ui,sans-serif;margin:12px;max-width:70ch;overflow-wrap:anywhere;"
    "color:#1b2230;background:#fff}h1{font-size:16px;margin:0}p{margin:4px 0}small{color:#5b6577}"
)
# OpenRefine 3.6 does not escape the # of an id, as in many a SKOS concept's, so the server sees only what precedes it.
_SCRIPT = 'if (location.href.includes("#")) location.replace(location.href.replaceAll("#", "%23"))'
_LOOPBACK = ("http://localhost:*", "http://127.0.0.1:*")


def entity_page(entity: Entity) -> str:
    title = escape(entity.title)
    if entity.url and entity.url.lower().startswith(("http://", "https://")):
        title = f'<a href="{escape(entity.url)}" target="_blank" rel="noreferrer">{title}</a>'
    facts = " · ".join([entity.id, *entity.types])
    aliases = f"Also: {', '.join(entity.aliases[:_ALIASES])}" if entity.aliases else ""
    return _page(
        entity.title,
        f"<h1>{title}</h1><small>{escape(facts)}</small>"
        f"<p>{escape(lead(entity, _DESCRIPTION_CHARACTERS))}</p><small>{escape(aliases)}</small>",
    )


def missing_page(detail: str) -> str:
    return _page("Not found", f"<p>{escape(detail)}</p>")


def policy(allowed_origins: Sequence[str]) -> str:
    """The page's Content-Security-Policy."""
    style, script = (b64encode(sha256(source.encode()).digest()).decode() for source in (_STYLE, _SCRIPT))
    ancestors = " ".join([*_LOOPBACK, *allowed_origins])
    return f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; frame-ancestors {ancestors}"


def _page(title: str, body: str) -> str:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style><script>{_SCRIPT}</script>'
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"
