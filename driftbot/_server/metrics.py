"""Prometheus metrics. Those of the watches come from the ledger, so they cover every worker."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from driftbot._server.jobs import Jobs
from driftbot._server.ledger import QUEUE_FAULTS, Record
from driftbot._util.names import is_slug


class Metrics(Collector):
    """Collects what `GET /metrics` shows."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self.registry = CollectorRegistry()
        self.deliveries = Counter(
            "driftbot_deliveries", "Webhook deliveries.", ["status"], registry=self.registry
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        config = self._jobs.config
        yield GaugeMetricFamily(
            "driftbot_config_ok", "Whether the newest config is in use.", config.fault is None
        )
        try:
            records, due = self._jobs.ledger.records(), self._jobs.ledger.due()
        except QUEUE_FAULTS:
            records, due = None, {}
        yield GaugeMetricFamily("driftbot_queue_up", "Whether the queue answers.", records is not None)
        if records is None:
            return
        yield GaugeMetricFamily(
            "driftbot_watches_due", "Watches that wait for a run or are in one.", len(due)
        )
        success = GaugeMetricFamily(
            "driftbot_last_success_timestamp_seconds",
            "When a run last ended well; 0 if never.",
            labels=["watch"],
        )
        runs = CounterMetricFamily("driftbot_runs", "Runs.", labels=["watch"])
        failed = CounterMetricFamily(
            "driftbot_failed_runs", "Runs that ended with an error.", labels=["watch"]
        )
        names = [watch.name for watch in config.current.watch]
        if config.current.installations:
            names += sorted(filter(is_slug, records))
        for name in names:
            record = records.get(name, Record())
            success.add_metric([name], record.last_success or 0)
            runs.add_metric([name], record.runs)
            failed.add_metric([name], record.failed_runs)
        yield from (success, runs, failed)
