"""The dashboard's routes."""

import sqlite3
from dataclasses import replace
from typing import Annotated

import prometheus_client as prometheus
from fastapi import FastAPI, HTTPException, Path, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from brinell.diagnosis import Diagnoser
from brinell.diagnosis.analysis import analysis_of
from brinell.errors import BrinellError, speaking
from brinell.io import Reading, read_with
from brinell.io.machine_file import Installation
from brinell.monitoring.history import StoredEvent
from brinell.monitoring.plant import Plant
from brinell.monitoring.sources import payload
from brinell.monitoring.web.access import guard
from brinell.monitoring.web.fleet import fleet_status
from brinell.monitoring.web.metrics import PlantCollector
from brinell.views.pages import page_of
from brinell.views.report import Report, section_of
from brinell.views.status import status_lines, when
from brinell.views.trend import trend_panels

EventId = Annotated[int, Path(ge=1, lt=1 << 62)]


def dashboard(plant: Plant) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard(plant.config.dashboard.token))
    plant.registry.register(PlantCollector(plant))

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
            "fleet",
            "Fleet",
            fleet=fleet_status(plant),
            lags=plant.lags,
            rejected=count,
            rejects=rejects,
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
            panels=panels.values(),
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


def _evidence(plant: Plant, stored: StoredEvent) -> Report:
    """The stored waveform, diagnosed by the same judges as when it raised the alarm."""
    report, sensor = Report(), stored.event.channel or ""
    installation = plant.machines.get(stored.machine, Installation())
    diagnoser = plant.diagnosers.get(stored.machine, Diagnoser())
    try:
        waveform, unit = plant.history.waveform(stored.id) or b"", installation.reading.get("unit")
        _, recording = payload.decoded(waveform, Reading(), source=stored.event.file)
        if not any(channel.unit for channel in recording.of_kind("vibration")):
            recording = read_with(recording, Reading(unit=unit))
        analysis = analysis_of(recording, diagnoser.machine)
        if not analysis.is_speed_stated and not diagnoser.can_judge(analysis, sensor):
            # With no speed there is no analysis, but the waveform and its spectrum still show.
            recording = replace(recording, rpm=0.0)
        with speaking("plant file"):
            report.add(section_of(diagnoser(recording, sensor=recording.channel(sensor).name)))
    except BrinellError as error:
        report.add(error)
    return report
