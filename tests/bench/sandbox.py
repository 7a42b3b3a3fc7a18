"""Runs one handler's process at a time, behind a bare Runtime API."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from bench.switchboard import Switchboard, respond
from localaws.gateway.server import Request, Response
from localaws.stack.template import Json

TIMEOUT_SECONDS = 900


class Sandbox:
    def __init__(self, switchboard: Switchboard, variables: Mapping[str, str]) -> None:
        self.pid = 0
        self._switchboard = switchboard
        self._variables = {**variables, "AWS_LAMBDA_RUNTIME_API": switchboard.listen(self._serve)}
        self._asking: list[socket.socket] = []

    @contextmanager
    def running(self, command: Sequence[str]) -> Iterator[float]:
        """Gives the time just before the process was started."""
        with tempfile.TemporaryFile() as log:
            began = time.perf_counter()
            process = subprocess.Popen(
                command, env=self._variables, stdout=log, stderr=log, start_new_session=True
            )
            self.pid = process.pid
            try:
                yield began
            except TimeoutError as error:
                log.seek(0)
                raise TimeoutError(f"{command} stopped:\n{log.read().decode()}") from error
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                self._asking.clear()
                self._switchboard.hang_up()

    def invoke(self, event: Json) -> float:
        """Returns when the handler asks for the next event, and says when it was sent this one."""
        headers = {
            "Lambda-Runtime-Aws-Request-Id": event["RequestId"],
            "Lambda-Runtime-Deadline-Ms": str(int(time.time() + TIMEOUT_SECONDS) * 1000),
            "Lambda-Runtime-Invoked-Function-Arn": event["ServiceToken"],
        }
        delivery = Response(200, json.dumps(event).encode(), headers)
        self._switchboard.serve_until(lambda: self._asking)
        sent = time.perf_counter()
        respond(self._asking.pop(), delivery)
        self._switchboard.serve_until(lambda: self._asking)
        return sent

    def _serve(self, request: Request, client: socket.socket) -> None:
        if request.method == "GET":
            self._asking.append(client)
        else:
            respond(client, Response(202))
