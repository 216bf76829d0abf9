"""What a world's reconciliation service says of itself."""

from collections import Counter
from dataclasses import dataclass

from worldlink.app.reconciliation.entities import as_types
from worldlink.app.schemas.reconciliation import Manifest
from worldlink.app.worlds.contents import Contents

_SAMPLED_ENTITIES, _OFFERED_TYPES = 1000, 20


@dataclass(frozen=True)
class Endpoint:
    url: str
    token: str | None

    def address(self, path: str = "", *parameters: str) -> str:
        return self.url + self.relative(path, *parameters)

    def relative(self, path: str, *parameters: str) -> str:
        query = "&".join([f"token={self.token}", *parameters] if self.token else parameters)
        return f"{path}?{query}" if query else path


def manifest(name: str, contents: Contents, endpoint: Endpoint) -> Manifest:
    preview = endpoint.address("/preview", "id={{id}}")
    return Manifest(
        versions=["0.2"],
        name=f"{name} (worldlink)",
        # Not URLs: a reconciled project should outlive the service's address.
        identifier_space=f"urn:worldlink:{name}:entities",
        schema_space=f"urn:worldlink:{name}:types",
        default_types=as_types(_common_types(contents)),
        view={"url": preview},
        preview={"url": preview, "width": 420, "height": 180},
        suggest={"entity": {"service_url": endpoint.url, "service_path": endpoint.relative("/suggest")}},
    )


def _common_types(contents: Contents) -> list[str]:
    """From an even sample, so that the cost does not grow with the dictionary."""
    size = len(contents.snapshot)
    sample = [contents.snapshot.entity(row) for row in range(0, size, 1 + size // _SAMPLED_ENTITIES)]
    current = {entity.id: entity for entity in sample} | dict(contents.edits.latest)
    counts = Counter(name for entity in current.values() if entity for name in entity.types)
    return [name for name, _ in counts.most_common(_OFFERED_TYPES)]
