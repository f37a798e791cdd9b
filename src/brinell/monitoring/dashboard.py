"""The web pages, the health check and the metrics."""

import base64
import secrets
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import prometheus_client as prometheus
from fastapi import FastAPI, HTTPException, Path, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from brinell.diagnosis import Diagnoser
from brinell.errors import BrinellError
from brinell.io import ReadOptions
from brinell.monitoring import payload
from brinell.monitoring.config import is_loopback
from brinell.monitoring.history import StoredEvent
from brinell.monitoring.plant import Plant
from brinell.report import Report, page_of
from brinell.trending import Tracker
from brinell.trending.measuring import alone
from brinell.trending.panels import status_lines, trend_panels, when

_WORST_FIRST = ("alarm", "watch", "no data", "stopped", "learning", "normal")
EventId = Annotated[int, Path(ge=1, lt=1 << 62)]


@dataclass(frozen=True)
class _Status:
    name: str
    state: str
    time: float | None
    tracker: Tracker
    unacknowledged: int

    @property
    def rise(self) -> float:
        return max((watch.rise or 0 for watch in self.tracker.watches.values()), default=0)


def dashboard(plant: Plant) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.middleware("http")(_guard(plant.config.dashboard.token))
    plant.registry.register(_PlantCollector(plant))

    def page(template: str, title: str, **values: object) -> HTMLResponse:
        helpers = {"when": when, "status_lines": status_lines, "troubles": plant.troubles.values()}
        return HTMLResponse(
            page_of(template, title=title, has_plots=template != "fleet", **helpers, **values)
        )

    def alarm_of(event: int) -> StoredEvent:
        for stored in plant.history.events("id = ? AND waveform IS NOT NULL", event):
            return stored
        raise HTTPException(404, "No such alarm.")

    @app.get("/")
    def fleet() -> HTMLResponse:
        count, rejects = plant.history.rejects()
        return page(
            "fleet", "Fleet", fleet=_fleet(plant), lags=plant.lags, rejected=count, rejects=rejects
        )

    @app.get("/machines/{name}")
    def machine(name: str) -> HTMLResponse:
        if name not in plant.machines:
            raise HTTPException(404, "No such machine.")
        stored = plant.history.events("machine = ?", name)[-200:]
        panels = trend_panels(plant.history.snapshots(name), [item.event for item in stored])
        return page(
            "machine",
            name,
            tracker=plant.history.latest(name)[1],
            events=stored[::-1],
            panels=panels,
        )

    @app.get("/alarms/{event}")
    def alarm(event: EventId) -> HTMLResponse:
        stored = alarm_of(event)
        return page(
            "alarm", f"Alarm on {stored.machine}", alarm=stored, report=_evidence(plant, stored)
        )

    @app.post("/alarms/{event}/acknowledge")
    def acknowledge(event: EventId) -> RedirectResponse:
        try:
            plant.history.acknowledge(alarm_of(event).id)
        except sqlite3.Error as error:
            raise HTTPException(503, "The history cannot be written.") from error
        return RedirectResponse(f"/alarms/{event}", status_code=303)

    @app.get("/health")
    def health() -> JSONResponse:
        troubles = list(plant.troubles.values())
        return JSONResponse({"ok": not troubles, "troubles": troubles}, 503 if troubles else 200)

    @app.get("/metrics")
    def metrics() -> Response:
        text = prometheus.generate_latest(plant.registry)
        return Response(text, media_type=prometheus.CONTENT_TYPE_LATEST)

    return app


Next = Callable[[Request], Awaitable[Response]]


def _guard(token: str | None) -> Callable[[Request, Next], Awaitable[Response]]:
    async def guard(request: Request, call_next: Next) -> Response:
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

    return guard


def _carries(token: str, authorization: str) -> bool:
    """As a bearer token, or as the password of any user, which a browser asks for."""
    scheme, _, given = authorization.partition(" ")
    try:
        is_basic = scheme.casefold() == "basic"
        secret = base64.b64decode(given).partition(b":")[2] if is_basic else given.encode()
    except ValueError:
        return False
    return secrets.compare_digest(secret, token.encode())


def _fleet(plant: Plant) -> list[_Status]:
    unseen = [
        s.machine for s in plant.history.events("waveform IS NOT NULL AND acknowledged IS NULL")
    ]
    fleet = []
    for name in plant.machines:
        time, tracker = plant.history.latest(name)
        state = "no data" if time is None else tracker.state
        fleet.append(_Status(name, state, time, tracker, unseen.count(name)))
    return sorted(fleet, key=lambda s: (_WORST_FIRST.index(s.state), -s.unacknowledged, -s.rise))


def _evidence(plant: Plant, stored: StoredEvent) -> Report:
    """The stored waveform, diagnosed as a file would be."""
    report, sensor = Report(), stored.event.channel or ""
    try:
        waveform = plant.history.waveform(stored.id) or b""
        _, recording = payload.decoded(waveform, ReadOptions(), source=stored.event.file)
        gauge, machine = plant.gauges.get(stored.machine), plant.machines.get(stored.machine)
        diagnoser = Diagnoser(
            gauge.bearings_of(sensor) if gauge else (), unit=machine.unit if machine else None
        )
        own = alone(recording, recording.channel(sensor))
        # With no speed there is no analysis, but the waveform and its spectrum still show.
        report.add(diagnoser(own if own.has_speed else replace(own, rpm=0.0)))
    except BrinellError as error:
        report.add(error)
    return report


@dataclass(frozen=True, eq=False)
class _PlantCollector(Collector):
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
        for status in _fleet(self.plant):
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
