"""The plant file. docs/monitoring.md describes every key."""

import ipaddress
import os
import re
import socket
from pathlib import Path
from typing import Any, Literal, Self
from unicodedata import normalize
from urllib.parse import quote, urlsplit

import pydantic
from pydantic import Field, PositiveFloat

from brinell._support.settings import Settings, first_problem
from brinell.errors import BrinellError, prefixed, under_key, unknown
from brinell.io.catalogue import read_catalogue
from brinell.io.machine_file import Installation, installation_in, read_toml
from brinell.monitoring.tracking.events import Kind
from brinell.monitoring.tracking.rules import watching_of

TOKEN_VARIABLE, PASSWORD_VARIABLE = "BRINELL_TOKEN", "BRINELL_MQTT_PASSWORD"
OPCUA_PASSWORD_VARIABLE = "BRINELL_OPCUA_PASSWORD"
_SHORTEST_TOKEN = 16
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NAME = re.compile(r"\w[\w .-]{0,63}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def token() -> str | None:
    return os.environ.get(TOKEN_VARIABLE) or None


def _require_token(host: str) -> None:
    if not is_loopback(host) and len(token() or "") < _SHORTEST_TOKEN:
        raise ValueError(
            f"host {host} is open to others, so it needs a token of at least "
            f"{_SHORTEST_TOKEN} characters in the variable {TOKEN_VARIABLE}"
        )


def _require_password(username: str | None, variable: str, *, is_exposed: bool) -> None:
    if username and variable not in os.environ:
        raise ValueError(f"a username needs its password in the variable {variable}")
    if username and is_exposed:
        raise ValueError("without encryption the password would cross the network as plain text")


class Broker(Settings):
    """`tls` is by default on, except on this computer."""

    host: str
    port: int | None = Field(default=None, ge=1, le=65_535)
    tls: bool | None = None
    ca_file: Path | None = None
    username: str | None = None
    client_id: str | None = None
    protocol: Literal["5", "3.1.1"] = "5"
    prefix: str = Field(default="brinell", pattern=r"^[^+#]+$")
    max_megabytes: PositiveFloat = 32

    @property
    def uses_tls(self) -> bool:
        return bool(self.ca_file) or not is_loopback(self.host) if self.tls is None else self.tls

    @pydantic.model_validator(mode="after")
    def _password_stays_secret(self) -> Self:
        is_exposed = not self.uses_tls and not is_loopback(self.host)
        _require_password(self.username, PASSWORD_VARIABLE, is_exposed=is_exposed)
        return self


class Dashboard(Settings):
    """`url` is where people reach it, if that is through a proxy or by another name."""

    host: str = "127.0.0.1"
    port: int = Field(default=8350, ge=0, le=65_535)
    url: str | None = Field(default=None, pattern=r"^https?://[^\s/?#]+(/[^\s?#]*)?$")

    def link(self, port: int) -> str:
        host = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host
        own = f"http://{host_in_url(host)}:{port}"
        return f"{(self.url or own).rstrip('/')}/"

    @pydantic.model_validator(mode="after")
    def _is_guarded(self) -> Self:
        _require_token(self.host)
        return self


class Notify(Settings):
    """One address of Apprise's. A `${VARIABLE}` in it keeps a secret out of the file."""

    url: str = Field(repr=False)
    name: str | None = None
    events: tuple[Kind, ...] = ("alarm", "worse", "cleared", "sensor", "silent", "repaired")
    machines: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.name or self.address.partition("://")[0][:20]

    @property
    def address(self) -> str:
        if whole := _VARIABLE.fullmatch(self.url):
            return os.environ[whole[1]]
        return _VARIABLE.sub(lambda match: quote(os.environ[match[1]], safe=""), self.url)

    @pydantic.model_validator(mode="after")
    def _has_its_secrets(self) -> Self:
        for variable in set(_VARIABLE.findall(self.url)) - os.environ.keys():
            raise ValueError(f"its url needs the variable {variable}")
        if "://" not in self.address:
            raise ValueError("its url must begin with a service, as in mailtos:// or json://")
        return self


class OpcUaSource(Settings):
    """The plant's server. With the three certificates and keys, the connection is encrypted."""

    url: str = Field(pattern=r"^opc\.tcp://[^@\s]+$")
    username: str | None = None
    certificate: Path | None = None
    private_key: Path | None = None
    server_certificate: Path | None = None
    application_uri: str = "urn:brinell:monitor"

    @pydantic.model_validator(mode="after")
    def _password_stays_secret(self) -> Self:
        files = (self.certificate, self.private_key, self.server_certificate)
        if any(files) and not all(files):
            raise ValueError("encryption needs certificate, private_key and server_certificate")
        is_exposed = not all(files) and not is_loopback(urlsplit(self.url).hostname or "")
        _require_password(self.username, OPCUA_PASSWORD_VARIABLE, is_exposed=is_exposed)
        return self


class OpcUaServer(Settings):
    host: str = "127.0.0.1"
    port: int = Field(default=4840, ge=1, le=65_535)
    certificate: Path | None = None
    private_key: Path | None = None

    @pydantic.model_validator(mode="after")
    def _is_guarded(self) -> Self:
        _require_token(self.host)
        needs_both = self.certificate or self.private_key or not is_loopback(self.host)
        if needs_both and not (self.certificate and self.private_key):
            raise ValueError("it needs a certificate and a private_key, to encrypt the token")
        return self


class PlantConfig(Settings):
    """Paths are relative to the plant file."""

    history: Path = Path("history.sqlite")
    retention_days: PositiveFloat = 365
    settle_seconds: PositiveFloat = 10
    dashboard: Dashboard = Field(default_factory=Dashboard)
    mqtt: Broker | None = None
    notify: tuple[Notify, ...] = ()
    opcua: OpcUaSource | None = None
    opcua_server: OpcUaServer | None = None
    catalogue: Path | None = None
    # Each has the keys of a machine file.
    machines: tuple[dict[str, Any], ...] = Field(min_length=1)


def read_config(path: Path) -> PlantConfig:
    try:
        config = PlantConfig.model_validate(read_toml(path))
    except pydantic.ValidationError as error:
        raise BrinellError(f"{path}: {first_problem(error, PlantConfig)}.") from None
    with prefixed(str(path)):
        installations_in(config, path.parent)
        _check_links(config)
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
            watching_of(installation)
            with under_key("name"):
                if not isinstance(name, str) or not _NAME.fullmatch(normalize("NFC", name)):
                    raise BrinellError("give up to 64 letters, digits, blanks, dots or dashes.")
                if name in found:
                    raise BrinellError(f"{name} is there twice.")
            found[name] = installation
    return found


def _check_links(config: PlantConfig) -> None:
    """A folder that is missing is no error here, since one machine must not stop the plant."""
    names = [table["name"] for table in config.machines]
    for index, table in enumerate(config.machines):
        with under_key(f"machines.{index}"):
            if "folder" not in table and config.mqtt is None:
                with under_key("folder"):
                    raise BrinellError("give a folder, or an [mqtt] section.")
            if table.keys() & {"speed_node", "running_node"} and config.opcua is None:
                raise BrinellError("its nodes need an [opcua] section with the server's `url`.")
            if table.get("formerly") in names:
                raise BrinellError(f"`formerly` names {table['formerly']}, which is still listed.")
    labels = ["mqtt"]
    for index, entry in enumerate(config.notify):
        with under_key(f"notify.{index}"):
            if entry.label in labels:
                raise BrinellError(f"give it a `name`, since {entry.label} is taken.")
            labels.append(entry.label)
            for name in set(entry.machines) - set(names):
                raise unknown("machine", name, names)
