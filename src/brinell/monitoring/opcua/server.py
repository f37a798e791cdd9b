"""Serves each machine's condition as OPC UA variables, which nobody can write."""

import asyncio
import secrets
import threading
from concurrent.futures import Future
from typing import Any

from asyncua import Server, ua
from asyncua.crypto.permission_rules import User, UserRole

from brinell._support.progress import say
from brinell.diagnosis.result import CONDITIONS
from brinell.errors import BrinellError, one_line
from brinell.monitoring.plant import Plant
from brinell.monitoring.plant_file import OpcUaServer, host_in_url, is_loopback, token
from brinell.monitoring.status import Status

NAMESPACE = "urn:brinell"
_UPDATE_SECONDS = 1.0


def _values_of(status: Status) -> dict[str, ua.Variant]:
    severity = max((alarm.severity for alarm in status.alarms), default=0)
    return {
        "Condition": ua.Variant(status.condition, ua.VariantType.String),
        "ConditionCode": ua.Variant(CONDITIONS.index(status.condition), ua.VariantType.Int32),
        "State": ua.Variant(status.state, ua.VariantType.String),
        "HasAlarm": ua.Variant(bool(status.alarms), ua.VariantType.Boolean),
        "IsBlind": ua.Variant(bool(status.blindness), ua.VariantType.Boolean),
        "Severity": ua.Variant(severity, ua.VariantType.Int32),
        "Summary": ua.Variant(" ".join(status.lines), ua.VariantType.String),
        "DataAgeSeconds": ua.Variant(
            -1.0 if status.age is None else float(round(status.age)), ua.VariantType.Double
        ),
    }


class _Readers:
    """The library's own user manager makes anyone who is called admin an administrator."""

    def __init__(self, password: str | None) -> None:
        self.password = password

    def get_user(
        self, _: Any, username: Any = None, password: Any = None, **__: Any
    ) -> User | None:
        if self.password and not secrets.compare_digest(
            (password or "").encode(), self.password.encode()
        ):
            return None
        return User(role=UserRole.User)


class ConditionServer(threading.Thread):
    def __init__(self, plant: Plant, address: OpcUaServer) -> None:
        super().__init__(daemon=True)
        self.plant, self.address = plant, address
        self._listening: Future[str] = Future()

    def start(self) -> None:
        super().start()
        try:
            say(f"OPC UA: {self._listening.result()}")
        except (OSError, ValueError) as error:
            raise BrinellError(f"opcua_server: cannot be started ({one_line(error)}).") from None

    def run(self) -> None:
        try:
            asyncio.run(self._serve())
        except Exception as error:
            if not self._listening.done():
                self._listening.set_exception(error)
            elif not self.plant.stopping.is_set():
                self.plant.report("OPC UA server", f"The OPC UA server failed: {one_line(error)}.")

    async def _server(self, url: str) -> Server:
        address, folder = self.address, self.plant.folder
        password = None if is_loopback(address.host) and not address.certificate else token()
        server = Server(user_manager=_Readers(password))  # type: ignore[arg-type]
        await server.init()
        await server.set_application_uri(NAMESPACE + ":monitor")
        server.set_endpoint(url)
        server.set_server_name("Brinell")
        policy = ua.SecurityPolicyType.NoSecurity
        if address.certificate and address.private_key:
            await server.load_certificate(folder / address.certificate)
            await server.load_private_key(folder / address.private_key)
            policy = ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt
        server.set_security_policy([policy])
        server.set_identity_tokens(
            [ua.UserNameIdentityToken if password else ua.AnonymousIdentityToken]
        )
        return server

    async def _serve(self) -> None:
        host = host_in_url(self.address.host)
        server = await self._server(url := f"opc.tcp://{host}:{self.address.port}/")
        index, nodes = await server.register_namespace(NAMESPACE), {}

        def named(path: str) -> tuple[ua.NodeId, ua.QualifiedName]:
            return ua.NodeId(ua.String(path), ua.Int16(index)), ua.QualifiedName(
                path.rpartition("/")[2], index
            )

        machines = await server.nodes.objects.add_folder_with_id(*named("Machines"))
        for name in self.plant.machines:
            machine = await machines.add_object_with_id(*named(f"Machines/{name}"))
            for key, value in _values_of(self.plant.status(name)).items():
                nodes[name, key] = await machine.add_variable_with_id(
                    *named(f"Machines/{name}/{key}"), value
                )
        async with server:
            self._listening.set_result(url)
            while not self.plant.stopping.is_set():
                for name in self.plant.machines:
                    for key, value in _values_of(self.plant.status(name)).items():
                        await nodes[name, key].write_value(value.Value, value.VariantType)
                await asyncio.sleep(_UPDATE_SECONDS)
