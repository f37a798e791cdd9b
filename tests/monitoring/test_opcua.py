"""Against asyncua's own server and client, on loopback."""

import asyncio
import time

import pytest
from asyncua import Client, Server, ua
from asyncua.crypto.security_policies import SecurityPolicyBasic256Sha256

from brinell import Channel, Recording
from brinell.monitoring.opcua.reader import DriveReader
from brinell.monitoring.opcua.server import NAMESPACE, ConditionServer
from brinell.monitoring.plant_file import OpcUaSource
from brinell.monitoring.sources.drives import Drive, DriveLog
from brinell.monitoring.sources.source import Arrival
from tests.helpers.plants import PUMP, TOKEN, feed, free_port, kinds, openssl
from tests.helpers.signals import HEALTHY, OUTER, RATE, RPM
from tests.helpers.waiting import eventually

SIGNAL = Recording((Channel("ch1", OUTER[:RATE], RATE),))


def until(condition):
    return asyncio.to_thread(eventually, condition)


def test_the_plant_gives_the_speed_and_the_running_state(plant_of):
    url = f"opc.tcp://127.0.0.1:{free_port()}/"
    nodes = "speed_node = 'ns=2;s=Speed'\nrunning_node = 'ns=2;s=Runs'\nspeed_scale = 14.8"
    nodes += "\nbearing = 6205"
    plant = plant_of(f"[opcua]\nurl = '{url}'\n[[machines]]\nname = 'pump'\nfolder = 'in'\n{nodes}")

    def take():
        plant.take(Arrival("pump", "a", lambda: (time.time(), SIGNAL)))
        return plant.history.snapshots("pump")[-1]

    async def run():
        await (server := Server()).init()
        server.set_endpoint(url)
        index = await server.register_namespace("urn:plant")

        async def add(name, value):
            place = ua.NodeId(name, index), ua.QualifiedName(name, index)
            await server.nodes.objects.add_variable_with_id(*place, ua.Variant.from_python(value))

        await add("Speed", 100.0)
        async with server:
            DriveReader(plant, plant.config.opcua).start()
            await until(lambda: "BadNodeIdUnknown for the `running_node`" in str(plant.troubles))
            assert (take().rpm, take().sensors["ch1"].faults) == (pytest.approx(RPM), ("outer",))
            await add("Runs", False)
            await until(lambda: not plant.troubles)
            plant.drives["pump"] = DriveLog(plant.drives["pump"].readings[-1:])
            assert (take().rpm, kinds(plant)) == (0, ["stopped"])
        await until(lambda: "cannot be read" in str(plant.troubles))

    asyncio.run(run())


def test_a_snapshot_takes_only_the_readings_of_its_own_time():
    log = DriveLog(
        tuple(Drive(second, 1000 + 50 * (second > 50) * second, True) for second in range(99))
    )
    assert log.applied(SIGNAL, 20)[0].rpm == 1000
    assert log.applied(SIGNAL, 50)[0].rpm_range == (1000, 3650)
    assert log.applied(SIGNAL, 500) == (SIGNAL, None)
    assert log.applied(SIGNAL.at_speed(900), 20)[0].rpm == 900


def test_a_machine_that_the_plant_calls_stopped_is_not_silent(plant):
    feed(plant, range(4), HEALTHY)
    plant.drives["pump"] = DriveLog((Drive(time.time(), None, False),))
    plant.listen()
    del plant.drives["pump"]
    assert (plant.status("pump").blindness, kinds(plant)) == ([], [])


def test_a_speed_of_zero_does_not_stop_a_machine_that_the_plant_calls_running():
    log = DriveLog((Drive(0, 0.0, True),))
    assert not log.stands(0) and log.applied(SIGNAL, 0) == (SIGNAL, True)


def test_conditions_are_served_encrypted_and_cannot_be_written(plant_of, tmp_path, monkeypatch):
    monkeypatch.setenv("BRINELL_TOKEN", TOKEN)
    made = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=a"
    openssl(tmp_path, f"{made} -addext subjectAltName=URI:urn:brinell:monitor")
    port, files = free_port(), "certificate = 'cert.pem'\nprivate_key = 'key.pem'"
    plant = plant_of(f"[opcua_server]\nport = {port}\n{files}\n{PUMP}folder = 'in'")
    ConditionServer(plant, plant.config.opcua_server).start()

    async def client(password):
        made = Client(f"opc.tcp://127.0.0.1:{port}/")
        made.application_uri = "urn:brinell:monitor"
        await made.set_security(
            SecurityPolicyBasic256Sha256, tmp_path / "cert.pem", tmp_path / "key.pem"
        )
        made.set_user("admin")
        made.set_password(password)
        return made

    async def run():
        with pytest.raises(ua.UaError, match="BadUserAccessDenied"):
            await (await client("wrong")).connect()
        async with await client(TOKEN) as reader:
            index = await reader.get_namespace_index(NAMESPACE)
            node = reader.get_node(ua.NodeId("Machines/pump/Condition", index))
            assert await node.read_value() == "unknown"
            feed(plant, range(3), OUTER)
            async with asyncio.timeout(30):
                while await node.read_value() != "plan":
                    await asyncio.sleep(0.1)
            with pytest.raises(ua.UaError, match=r"Denied|NotWritable"):
                await node.write_value("good")

    asyncio.run(run())
    monkeypatch.setenv("BRINELL_OPCUA_PASSWORD", TOKEN)
    source = {
        "url": f"opc.tcp://127.0.0.1:{port}/",
        "username": "a",
        "server_certificate": "cert.pem",
    }
    source |= {"certificate": "cert.pem", "private_key": "key.pem"}
    DriveReader(plant, OpcUaSource(**source)).start()
    eventually(lambda: not plant.troubles)
