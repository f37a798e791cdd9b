"""The plant's state as Prometheus metrics."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from brinell.monitoring.plant import Plant
from brinell.monitoring.web.fleet import fleet_status


@dataclass(frozen=True, eq=False)
class PlantCollector(Collector):
    plant: Plant

    def collect(self) -> Iterator[Metric]:
        def family(name: str, text: str, *labels: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"brinell_{name}", text, labels=["machine", *labels])

        alarms, rises = (
            family("alarms", "Active alarms", "sensor"),
            family("level_rise", "Level over baseline", "sensor"),
        )
        lags, times = (
            family("lag_seconds", "Age of the last snapshot when it was stored"),
            family("last_snapshot_seconds", "Its time"),
        )
        for status in fleet_status(self.plant):
            if status.time is not None:
                times.add_metric([status.name], status.time)
            if status.name in self.plant.lags:
                lags.add_metric([status.name], self.plant.lags[status.name])
            for sensor, watch in status.tracker.watches.items():
                alarms.add_metric([status.name, sensor], len(watch.alarms))
                rises.add_metric([status.name, sensor], watch.rise or float("nan"))
        yield from (alarms, rises, lags, times)
        yield CounterMetricFamily(
            "brinell_set_aside", "Inputs set aside", self.plant.history.rejects()[0]
        )
