"""The plant file. docs/monitoring.md describes every key."""

import ipaddress
import os
import tomllib
from pathlib import Path
from typing import Self

import pydantic
from pydantic import Field, PositiveFloat

from brinell.errors import BrinellError, one_line
from brinell.settings import Settings, first_problem

TOKEN_VARIABLE, PASSWORD_VARIABLE = "BRINELL_TOKEN", "BRINELL_MQTT_PASSWORD"
_SHORTEST_TOKEN = 16
Bearing = str | int | dict[str, float]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Sensor(Settings):
    name: str
    bearing: Bearing | None = None


class Machine(Settings):
    """Its recordings come from `folder`, or else by MQTT."""

    name: str = Field(pattern=r"^\w[\w .-]{0,63}$")
    folder: Path | None = None
    bearing: Bearing | None = None
    model: Path | None = None
    sensors: tuple[Sensor, ...] = ()
    rate: PositiveFloat | None = None
    rpm: PositiveFloat | None = None
    unit: str | None = None
    sensitivity: str | float | None = None
    pulses_per_rev: PositiveFloat | None = None
    encoding: str | None = None


class Broker(Settings):
    """`tls` is by default on, except on this computer."""

    host: str
    port: int | None = Field(default=None, ge=1, le=65_535)
    tls: bool | None = None
    ca_file: Path | None = None
    username: str | None = None
    client_id: str = "brinell"
    prefix: str = Field(default="brinell", pattern=r"^[^+#]+$")
    max_megabytes: PositiveFloat = 32

    @property
    def uses_tls(self) -> bool:
        return bool(self.ca_file) or not is_loopback(self.host) if self.tls is None else self.tls

    @pydantic.model_validator(mode="after")
    def _password_stays_secret(self) -> Self:
        if self.username and PASSWORD_VARIABLE not in os.environ:
            raise ValueError(f"a username needs its password in the variable {PASSWORD_VARIABLE}")
        if self.username and not self.uses_tls and not is_loopback(self.host):
            raise ValueError("with tls = false the password would cross the network as plain text")
        return self


class Dashboard(Settings):
    host: str = "127.0.0.1"
    port: int = Field(default=8350, ge=0, le=65_535)

    @property
    def token(self) -> str | None:
        return os.environ.get(TOKEN_VARIABLE) or None

    @pydantic.model_validator(mode="after")
    def _is_guarded(self) -> Self:
        if not is_loopback(self.host) and len(self.token or "") < _SHORTEST_TOKEN:
            raise ValueError(
                f"host {self.host} is open to others, so it needs a token of at least "
                f"{_SHORTEST_TOKEN} characters in the variable {TOKEN_VARIABLE}"
            )
        return self


class PlantConfig(Settings):
    """Paths are relative to the plant file."""

    history: Path = Path("history.sqlite")
    retention_days: PositiveFloat = 365
    settle_seconds: PositiveFloat = 10
    dashboard: Dashboard = Field(default_factory=Dashboard)
    mqtt: Broker | None = None
    machines: tuple[Machine, ...] = Field(min_length=1)


def read_config(path: Path) -> PlantConfig:
    try:
        config = PlantConfig.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except pydantic.ValidationError as error:
        raise BrinellError(f"{path}: {first_problem(error)}.") from None
    except (OSError, ValueError) as error:
        raise BrinellError(f"{path}: cannot be read ({one_line(error)}).") from None
    names = [machine.name for machine in config.machines]
    for index, machine in enumerate(config.machines):
        key = f"{path}: machines.{index}"
        if names.index(machine.name) < index:
            raise BrinellError(f"{key}.name: {machine.name} is there twice.")
        if machine.folder is None and config.mqtt is None:
            raise BrinellError(f"{key}.folder: give a folder, or an [mqtt] section.")
        if machine.folder and not (path.parent / machine.folder).is_dir():
            raise BrinellError(f"{key}.folder: {path.parent / machine.folder} is not a folder.")
    return config
