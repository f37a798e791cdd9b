"""The plant file. docs/monitoring.md describes every key."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Any, Self

import pydantic
from pydantic import Field, PositiveFloat

from brinell._support.settings import Settings, first_problem
from brinell.errors import BrinellError, prefixed, under_key
from brinell.io.catalogue import read_catalogue
from brinell.io.machine_file import Installation, installation_in, read_toml

TOKEN_VARIABLE, PASSWORD_VARIABLE = "BRINELL_TOKEN", "BRINELL_MQTT_PASSWORD"
_SHORTEST_TOKEN = 16
_NAME = re.compile(r"\w[\w .-]{0,63}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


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
    catalogue: Path | None = None
    # Each has the keys of a machine file.
    machines: tuple[dict[str, Any], ...] = Field(min_length=1)


def read_config(path: Path) -> PlantConfig:
    try:
        config = PlantConfig.model_validate(read_toml(path))
    except pydantic.ValidationError as error:
        raise BrinellError(f"{path}: {first_problem(error)}.") from None
    with prefixed(str(path)):
        installations_in(config, path.parent)
        _check_sources(config, path.parent)
    return config


def installations_in(config: PlantConfig, folder: Path) -> dict[str, Installation]:
    """The plant's machines by name. Errors begin with the key."""
    with under_key("catalogue"):
        catalogue = read_catalogue(config.catalogue and folder / config.catalogue)
    found: dict[str, Installation] = {}
    for index, table in enumerate(config.machines):
        with under_key(f"machines.{index}"):
            installation, name = (
                installation_in(table, folder, catalogue=catalogue),
                table.get("name"),
            )
            with under_key("name"):
                if not isinstance(name, str) or not _NAME.fullmatch(name):
                    raise BrinellError("give up to 64 letters, digits, blanks, dots or dashes.")
                if name in found:
                    raise BrinellError(f"{name} is there twice.")
            found[name] = installation
    return found


def _check_sources(config: PlantConfig, folder: Path) -> None:
    for index, table in enumerate(config.machines):
        with under_key(f"machines.{index}.folder"):
            if "folder" not in table and config.mqtt is None:
                raise BrinellError("give a folder, or an [mqtt] section.")
            if "folder" in table and not (watched := folder / str(table["folder"])).is_dir():
                raise BrinellError(f"{watched} is not a folder.")
