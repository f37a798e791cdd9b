"""The routes for programs. docs/dashboard.md lists them."""

from typing import Annotated, Any

import prometheus_client as prometheus
from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import JSONResponse

from brinell._support.spreadsheets import as_csv
from brinell.monitoring.plant import Plant
from brinell.monitoring.status import Status
from brinell.monitoring.tracking import Event
from brinell.monitoring.web import fleet
from brinell.monitoring.web.access import Actions
from brinell.monitoring.web.fleet import EventId
from brinell.monitoring.web.metrics import PlantCollector
from brinell.views.events import when

Json = dict[str, Any]
After = Annotated[int, Query(ge=0, lt=1 << 62)]
Limit = Annotated[int, Query(ge=1, le=10_000)]
_COLUMNS = ("id", "machine", *Event.model_fields, "acknowledged", "acknowledged_by")


def api(plant: Plant, actions: Actions) -> APIRouter:
    router, history = APIRouter(), plant.history
    given: Any = Depends(actions.fields)
    registry = prometheus.CollectorRegistry()
    prometheus.ProcessCollector(registry=registry)
    registry.register(PlantCollector(plant))

    def described(name: str, status: Status, open_events: dict[str, int]) -> Json:
        return {"name": name, **status.to_dict(), "to_acknowledge": open_events.get(name, 0)}

    @router.get("/api/machines")
    def machines() -> list[Json]:
        open_events = history.open_events()
        return [described(*item, open_events) for item in fleet.worst_first(plant).items()]

    @router.get("/api/machines/{name}")
    def machine(name: str) -> Json:
        fleet.require_machine(plant, name)
        return described(name, plant.status(name), history.open_events())

    @router.get("/api/machines/{name}/snapshots")
    def snapshots(name: str, limit: Limit = 1000) -> list[Json]:
        fleet.require_machine(plant, name)
        return [snapshot.model_dump() for snapshot in history.snapshots(name, most=limit)]

    @router.post("/api/machines/{name}/repaired")
    def repaired(name: str, fields: Json = given) -> Json:
        return fleet.repair(plant, name, fields).to_dict()

    @router.post("/api/machines/{name}/acknowledge")
    def acknowledge_all(name: str, fields: Json = given) -> Json:
        fleet.acknowledge(plant, name, fields)
        return machine(name)

    @router.get("/api/events")
    def events(
        machine: str | None = None, after: After = 0, limit: Limit = 1000, open: bool = False
    ) -> list[Json]:
        found = history.events(machine=machine, after=after, most=limit, is_open=open)
        return [stored.to_dict() for stored in found]

    @router.get("/api/events.csv")
    def events_as_csv(machine: str | None = None) -> Response:
        rows = (
            row | {key: row[key] and f"{when(row[key])}Z" for key in ("time", "acknowledged")}
            for row in (stored.to_dict() for stored in history.events(machine=machine))
        )
        saved = {"Content-Disposition": 'attachment; filename="events.csv"'}
        return Response(as_csv(_COLUMNS, rows), media_type="text/csv", headers=saved)

    @router.get("/api/events/{number}")
    def event(number: EventId) -> Json:
        return fleet.stored_event(plant, number).to_dict()

    @router.get("/api/events/{number}/recording")
    def recording(number: EventId) -> Response:
        if not (waveform := history.evidence(fleet.stored_event(plant, number).id)[1]):
            raise HTTPException(404, "This event has no recording.")
        return Response(waveform, media_type="application/json")

    @router.post("/api/events/{number}/acknowledge")
    def acknowledge(number: EventId, fields: Json = given) -> Json:
        fleet.acknowledge(plant, fleet.stored_event(plant, number).machine, fields, number)
        return event(number)

    @router.get("/api/set-aside")
    def set_aside(machine: str | None = None) -> list[Json]:
        return [reject._asdict() for reject in history.rejects(machine)]

    @router.get("/health")
    def health() -> JSONResponse:
        machines = plant.fleet()
        troubles = list(plant.troubles.values())
        troubles += [f"{n}: {why}" for n, status in machines.items() for why in status.blindness]
        conditions = {
            name: {"condition": status.condition, "state": status.state, "age": status.age}
            for name, status in machines.items()
        }
        answer = {"ok": not troubles, "troubles": troubles, "machines": conditions}
        return JSONResponse(answer, 503 if troubles else 200)

    @router.get("/metrics")
    def metrics() -> Response:
        return Response(
            prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST
        )

    return router
