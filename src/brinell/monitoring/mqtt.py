"""Recordings in and events out, by MQTT. It is both a source and a sink."""

import hashlib
import json
import os
import queue
import ssl
import sys
import threading
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from brinell.errors import BrinellError, one_line
from brinell.io import Reading
from brinell.monitoring.history import KEPT_BYTES, StoredEvent
from brinell.monitoring.plant import Plant
from brinell.monitoring.plant_file import PASSWORD_VARIABLE, Broker
from brinell.monitoring.sources import payload
from brinell.monitoring.sources.source import Arrival
from brinell.recording import Recording

_AT_LEAST_ONCE = 1
# So many messages may be here unacknowledged. The rest of a backlog waits at the broker.
_IN_FLIGHT = 32
_SESSION_FOR_EVER = 0xFFFFFFFF
_ANSWER_SECONDS = 10.0


class BrokerLink:
    """A message is acknowledged once it is stored, under a session that outlasts this process."""

    name = "mqtt"

    def __init__(self, plant: Plant, broker: Broker) -> None:
        self.plant, self.broker = plant, broker
        self._inbox: queue.Queue[Arrival] = queue.Queue(2 * _IN_FLIGHT)
        self._answers: dict[int, Any] = {}
        self._answered = threading.Condition()
        self._unanswered: tuple[int, int] | None = None
        self._connections, self._is_refused = 0, False
        # Two monitors that shared an id would take each other's messages.
        own = hashlib.sha256(f"{plant.history.identity} {broker.prefix}".encode()).hexdigest()
        self._is_5 = broker.protocol == "5"
        self.client = client = mqtt.Client(
            CallbackAPIVersion.VERSION2,
            broker.client_id or f"brinell{own[:16]}",
            clean_session=None if self._is_5 else False,
            protocol=MQTTProtocolVersion.MQTTv5 if self._is_5 else MQTTProtocolVersion.MQTTv311,
            manual_ack=True,
        )
        if broker.uses_tls:
            client.tls_set_context(self._tls())
        if broker.username:
            client.username_pw_set(broker.username, os.environ[PASSWORD_VARIABLE])
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_subscribe = self._on_disconnect, self._on_subscribe
        client.on_message, client.on_publish = self._on_message, self._on_publish
        client.reconnect_delay_set(1, 10)

    def _tls(self) -> ssl.SSLContext:
        authority = self.broker.ca_file and self.plant.folder / self.broker.ca_file
        try:
            context = ssl.create_default_context(cafile=authority)
        except OSError as error:
            raise BrinellError(f"mqtt.ca_file: {self.broker.ca_file}: {one_line(error)}.") from None
        if authority:
            # Python 3.13 demands extensions that a plant's own authority often lacks, as one made
            # by Mosquitto's manual does. The chain, the dates and the name are still checked.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context

    def start(self) -> None:
        self.plant.report(self.name, "The MQTT broker is not connected yet.", is_news=False)
        port = self.broker.port or (8883 if self.broker.uses_tls else 1883)
        session: dict[str, Any] = {}
        if self._is_5:
            wishes = Properties(PacketTypes.CONNECT)
            wishes.SessionExpiryInterval, wishes.ReceiveMaximum = _SESSION_FOR_EVER, _IN_FLIGHT
            session = {"clean_start": False, "properties": wishes}
        self.client.connect_async(self.broker.host, port, **session)
        self.client.loop_start()

    def close(self) -> None:
        self.client.on_disconnect = None
        self.client.disconnect()
        self.client.loop_stop()

    @property
    def waiting(self) -> dict[str, int]:
        with self._inbox.mutex:
            return Counter(arrival.machine for arrival in self._inbox.queue)

    def arrivals(self, most: int) -> list[Arrival]:
        return [self._inbox.get() for _ in range(min(self._inbox.qsize(), most))]

    def deliver(self, stored: StoredEvent) -> None:
        """At least once. Its `id` lets a receiver drop a repeat."""
        topic = f"{self.broker.prefix}/{stored.machine}/events"
        if not self.client.is_connected():
            raise BrinellError("The broker is not connected.")
        # The client itself sends an unanswered one again.
        if not self._unanswered or self._unanswered[0] != stored.id:
            sent = self.client.publish(topic, json.dumps(stored.to_dict()), _AT_LEAST_ONCE)
            self._unanswered = stored.id, sent.mid
        mid = self._unanswered[1]
        with self._answered:
            if not self._answered.wait_for(lambda: mid in self._answers, _ANSWER_SECONDS):
                raise BrinellError("The broker does not answer.")
            answer, self._unanswered = self._answers.pop(mid), None
        if answer.is_failure:
            raise BrinellError(f"The broker refuses {topic} ({answer}). Allow us to write there.")

    def _on_publish(self, _: Any, __: Any, mid: int, answer: Any, ___: Any) -> None:
        with self._answered:
            self._answers[mid] = answer
            self._answered.notify_all()

    def _is_down(self, why: str) -> None:
        self.plant.report(self.name, f"The MQTT broker {self.broker.host} {why}.")

    def _on_connect_fail(self, *_: Any) -> None:
        # The client calls this while it handles the error, but does not pass it on.
        error = sys.exception() or OSError()
        if isinstance(error, ssl.SSLCertVerificationError):
            hint = "Give its authority as `ca_file`, and the name in its certificate as `host`"
            self._is_down(f"is not trusted: {error.verify_message.rstrip('.')}. {hint}")
        else:
            self._is_down(f"cannot be reached: {one_line(error)}")

    def _on_connect(self, client: mqtt.Client, _: Any, __: Any, outcome: Any, ___: Any) -> None:
        self._connections, self._is_refused = self._connections + 1, outcome.is_failure
        if outcome.is_failure:
            is_old = "protocol version" in str(outcome)
            self._is_down(f"refuses us ({outcome})" + '. Set `protocol = "3.1.1"`' * is_old)
        else:
            client.subscribe(f"{self.broker.prefix}/+/data", _AT_LEAST_ONCE)

    def _on_disconnect(self, _: Any, __: Any, flags: Any, outcome: Any, ___: Any) -> None:
        if self._is_refused:
            return
        why = f" ({outcome})" if flags.is_disconnect_packet_from_server else ""
        self._is_down(f"has closed the connection{why}")

    def _on_subscribe(self, _: Any, __: Any, ___: int, outcomes: Any, ____: Any) -> None:
        if outcomes[0].is_failure:
            self._is_down(
                f"refuses our subscription to {self.broker.prefix}/+/data ({outcomes[0]})"
            )
        else:
            self.plant.report(self.name, None)

    def _on_message(self, client: mqtt.Client, _: Any, message: mqtt.MQTTMessage) -> None:
        machine = message.topic.removeprefix(f"{self.broker.prefix}/").removesuffix("/data")
        installation, content = self.plant.machines.get(machine), bytes(message.payload)
        if installation is None or installation.folder or "/" not in message.topic:
            machine, read = "", partial(_refuse, "The plant file lists no such machine for MQTT.")
        elif len(content) > self.broker.max_megabytes * 1e6:
            limit = f"It is larger than mqtt.max_megabytes, {self.broker.max_megabytes:g}."
            read = partial(_refuse, limit)
        else:
            read = partial(_read, content, installation.reading, message.topic)
        done = partial(self._acknowledge, self._connections, message.mid, message.qos)
        arrival = Arrival(machine, message.topic, read, content=content[:KEPT_BYTES], done=done)
        while not self.plant.stopping.is_set():
            with suppress(queue.Full):
                self._inbox.put(arrival, timeout=0.5)
                return self.plant.has_work.set()
        return None

    def _acknowledge(self, connection: int, mid: int, qos: int) -> None:
        """After a new connection the broker sends it again, and it is known as a repeat."""
        if connection == self._connections:
            self.client.ack(mid, qos)


def _read(content: bytes, reading: Reading, topic: str) -> tuple[float, Recording]:
    return payload.decoded(content, reading, source=topic)


def _refuse(reason: str) -> tuple[float, Recording]:
    raise BrinellError(reason)
