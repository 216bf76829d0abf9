"""Prometheus metrics. No label holds a world's name or a user's text."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from worldlink.app.schemas.jobs import ACTIVE
from worldlink.app.store import jobs
from worldlink.app.store.database import Database
from worldlink.index.errors import UnavailableError
from worldlink.models.linker import Observer

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_SIZES = tuple(2**power for power in range(17))


class Metrics(Observer):
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def histogram(name: str, about: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
            return Histogram(f"worldlink_{name}", about, labels, buckets=buckets, registry=registry)

        self.requests = histogram("request_seconds", "Time to answer.", _SECONDS, "method", "route", "status")
        self.mentions = Counter("worldlink_mentions", "Mentions linked.", ["mode"], registry=registry)
        self.queue_depth = Gauge("worldlink_queue_depth", "Link requests waiting or running.", registry=registry)
        self.loaded_worlds = Gauge("worldlink_loaded_worlds", "Worlds held open.", registry=registry)
        self._stages = histogram("stage_seconds", "Time in each stage of linking.", _SECONDS, "stage")
        self._pairs = histogram("batch_pairs", "Pairs in a batch of the cross-encoder.", _SIZES)
        self._tokens = histogram("batch_tokens", "Tokens in a batch of the cross-encoder.", _SIZES)

    def stage(self, name: str, seconds: float) -> None:
        self._stages.labels(name).observe(seconds)

    def batch(self, pairs: int, tokens: int) -> None:
        self._pairs.observe(pairs)
        self._tokens.observe(tokens)


class JobCollector(Collector):
    """Reads the store, so that every replica reports the jobs of all workers."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        counts = {(kind, status): 0 for kind in jobs.LANES for status in ACTIVE}
        try:
            with self._database.read() as connection:
                counts.update(jobs.census(connection))
        except UnavailableError:
            return  # The other metrics matter most during an outage.
        family = GaugeMetricFamily("worldlink_jobs", "Jobs in the store.", labels=["kind", "status"])
        for labels, count in counts.items():
            family.add_metric(labels, count)
        yield family
