"""Recordings in and events out, by MQTT."""

import json
import os
import ssl
from functools import partial
from typing import Any

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion

from brinell.errors import BrinellError, one_line
from brinell.monitoring.plant import Plant
from brinell.monitoring.plant_file import PASSWORD_VARIABLE, Broker
from brinell.monitoring.sources import payload
from brinell.recording import Recording

_AT_LEAST_ONCE = 1


class BrokerLink:
    """A message is analysed in the network thread, and acknowledged once it is stored.

    So a backlog waits at the broker, under a lasting session, and not in this process's memory.
    """

    def __init__(self, plant: Plant, broker: Broker) -> None:
        self.plant, self.broker = plant, broker
        self._sent: dict[int, mqtt.MQTTMessageInfo] = {}
        self.client = client = mqtt.Client(
            CallbackAPIVersion.VERSION2, broker.client_id, clean_session=False, manual_ack=True
        )
        if broker.uses_tls:
            try:
                authority = broker.ca_file and plant.folder / broker.ca_file
                client.tls_set_context(ssl.create_default_context(cafile=authority))
            except OSError as error:
                raise BrinellError(f"mqtt.ca_file: {broker.ca_file}: {one_line(error)}.") from None
        if broker.username:
            client.username_pw_set(broker.username, os.environ[PASSWORD_VARIABLE])
        client.on_connect, client.on_message = self._on_connect, self._on_message
        client.on_disconnect = lambda *_: self._is_down("has closed the connection")
        client.on_connect_fail = lambda *_: self._is_down("cannot be reached, or is not trusted")
        client.on_subscribe = self._on_subscribe
        client.reconnect_delay_set(1, 10)

    def start(self) -> None:
        self.plant.troubles |= {"mqtt": "The MQTT broker is not connected yet."}
        usual_port = 8883 if self.broker.uses_tls else 1883
        self.client.connect_async(self.broker.host, self.broker.port or usual_port)
        self.client.loop_start()

    def stop(self) -> None:
        self.client.on_disconnect = None
        self.client.disconnect()
        self.client.loop_stop()

    def publish_events(self) -> None:
        """Each goes out at least once. Its `id` lets a receiver drop a repeat."""
        for stored in self.plant.history.events("NOT is_published"):
            sent = self._sent.get(stored.id)
            if sent is not None and sent.rc == mqtt.MQTT_ERR_SUCCESS and sent.is_published():
                self.plant.history.mark_published(stored.id)
                del self._sent[stored.id]
            elif (sent is None or sent.rc != mqtt.MQTT_ERR_SUCCESS) and self.client.is_connected():
                text = json.dumps(
                    {"id": stored.id, "machine": stored.machine, **dict(stored.event)}
                )
                topic = f"{self.broker.prefix}/{stored.machine}/events"
                self._sent[stored.id] = self.client.publish(topic, text, _AT_LEAST_ONCE)

    def _is_down(self, why: str) -> None:
        self.plant.report("mqtt", f"The MQTT broker {self.broker.host} {why}.")

    def _on_connect(self, client: mqtt.Client, _: Any, __: Any, outcome: Any, ___: Any) -> None:
        if outcome.is_failure:
            self._is_down(f"refuses us ({outcome})")
        else:
            client.subscribe(f"{self.broker.prefix}/+/data", _AT_LEAST_ONCE)

    def _on_subscribe(self, _: Any, __: Any, ___: int, outcomes: Any, ____: Any) -> None:
        if outcomes[0].is_failure:
            self._is_down("refuses our subscription")
        else:
            self.plant.report("mqtt", None)

    def _on_message(self, client: mqtt.Client, _: Any, message: mqtt.MQTTMessage) -> None:
        machine = message.topic.rsplit("/", 2)[-2]
        read = partial(self._read, machine, message)
        if self.plant.take(machine, read, source=message.topic, content=bytes(message.payload)):
            client.ack(message.mid, message.qos)

    def _read(self, machine: str, message: mqtt.MQTTMessage) -> tuple[float, Recording]:
        if machine not in self.plant.machines or self.plant.machines[machine].folder:
            raise BrinellError("The plant file lists no such machine for MQTT.")
        if len(message.payload) > self.broker.max_megabytes * 1e6:
            raise BrinellError(
                f"It is larger than mqtt.max_megabytes, {self.broker.max_megabytes:g}."
            )
        return payload.decoded(
            bytes(message.payload), self.plant.machines[machine].reading, source=message.topic
        )
