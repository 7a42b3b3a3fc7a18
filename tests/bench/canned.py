"""Replays a recording over TLS, from as many endpoints as AWS would have."""

import json
import socket
import ssl
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from bench.recording import Call, Recording, call_in
from bench.switchboard import Switchboard, respond
from localaws.certificates import Authority
from localaws.gateway import Gateway
from localaws.gateway.server import Request, Response
from localaws.stack.template import Json

SYSTEM_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")
SERVICES = ("CLOUDFORMATION", "CODEDEPLOY", "ECS", "ELASTIC_LOAD_BALANCING_V2")


class CannedAws:
    def __init__(self, switchboard: Switchboard, recording: Recording, folder: Path) -> None:
        self.on_request: Callable[[], object] = lambda: None
        """Runs while the client waits for a reply."""
        self.latency = 0.0
        """The seconds by which each AWS reply is held back."""
        self._recording = recording
        self._replies = dict(recording.exchanges)
        self._calls: list[Call] = []
        self._answers: list[tuple[float, bytes]] = []

        authority = Authority(folder, use_rsa=True)
        self.bundle = folder / "bundle.pem"
        self.bundle.write_text(SYSTEM_BUNDLE.read_text() + authority.bundle.read_text())
        files = authority.issue()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(files.certificate, files.key)
        self._services = {name: f"https://{switchboard.listen(self._reply, tls)}" for name in SERVICES}
        self._bucket = f"https://{switchboard.listen(self._take_answer, tls)}"

    def environment(self) -> dict[str, str]:
        return {
            **Gateway.provider.environment(),
            **{f"AWS_ENDPOINT_URL_{name}": url for name, url in self._services.items()},
            "AWS_ENDPOINT_URL": self._bucket,
            "AWS_CA_BUNDLE": str(self.bundle),
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
            "OPENSSL_CONF": "/dev/null",  # The layer reads none, so this machine's must not slow the peers.
            "AWS_CONFIG_FILE": "/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
        }

    def event(self) -> Json:
        recorded = urlsplit(self._recording.event["ResponseURL"])
        return {**self._recording.event, "ResponseURL": f"{self._bucket}{recorded.path}?{recorded.query}"}

    def answered_at(self) -> float:
        """When the last event's answer came. Fails unless it, and the calls before it, were as recorded."""
        calls, answers = self._calls, self._answers
        self._calls, self._answers = [], []
        recorded = [call for call, _ in self._recording.exchanges]
        assert len(set(calls)) == len(calls), f"A call was repeated: {calls}"
        assert calls == recorded, (
            f"The calls differ from the recorded ones: {set(calls) ^ set(recorded) or calls}"
        )
        assert [json.loads(body) for _, body in answers] == [self._recording.answer], (
            f"Wrong answer: {answers}"
        )
        return answers[0][0]

    def _reply(self, request: Request, client: socket.socket) -> None:
        self.on_request()
        if self.latency:
            time.sleep(self.latency)
        self._calls.append(call_in(request))
        signed = request.headers.get("authorization", "").startswith("AWS4-HMAC-SHA256 ")
        respond(client, self._replies.get(self._calls[-1], Response(400)) if signed else Response(403))

    def _take_answer(self, request: Request, client: socket.socket) -> None:
        self._answers.append((time.perf_counter(), request.body))
        self.on_request()
        respond(client, Response(200))
