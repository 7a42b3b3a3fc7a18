"""Lambda's Runtime API on a loopback port, for one execution environment."""

import json
import re
import socket
import socketserver
import sys
import threading
from http.server import BaseHTTPRequestHandler
from typing import Any, Protocol

from localaws.function.invocation import Invocation, Outcome

NEXT_PATH = "/2018-06-01/runtime/invocation/next"
INIT_ERROR_PATH = "/2018-06-01/runtime/init/error"
RESULT_PATH = re.compile(r"/2018-06-01/runtime/invocation/([^/]+)/(response|error)")
MAX_RESULT_BYTES = 6_291_556


class Backend(Protocol):
    def next_invocation(self) -> tuple[Invocation, dict[str, str]] | None:
        """Blocks until there is an event, and gives it with its headers. None means shut down."""

    def unanswered(self) -> Invocation | None: ...

    def complain(self, violation: str) -> None: ...


class RuntimeApi(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, backend: Backend) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.backend = backend
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.socket.shutdown(socket.SHUT_RDWR)  # Wakes serve_forever, which polls only twice a second.
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError):  # Runtimes get killed all the time.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    server: RuntimeApi

    def do_GET(self) -> None:
        if self.path != NEXT_PATH:
            self._refuse(404, "NotFound")
        elif work := self.server.backend.next_invocation():
            invocation, headers = work
            self._reply(200, invocation.payload, headers)
        else:
            self.close_connection = True

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        invocation = self.server.backend.unanswered()
        route = RESULT_PATH.fullmatch(self.path)
        if self.path == INIT_ERROR_PATH and invocation:
            self._accept(invocation, "error", body)
        elif not route:
            self._refuse(404, "NotFound")
        elif not invocation or route[1] != invocation.request_id:
            self._refuse(400, "InvalidRequestID")
        elif self.headers.get("Lambda-Runtime-Invocation-Id") not in (None, invocation.attempt_id):
            self._refuse(400, "InvalidInvocationId")
        elif len(body) > MAX_RESULT_BYTES:
            invocation.fail("error", "Function.ResponseSizeTooLarge", "Response payload size exceeded")
            self._refuse(413, "RequestEntityTooLarge")
        else:
            self._accept(invocation, "response" if route[2] == "response" else "error", body)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _accept(self, invocation: Invocation, outcome: Outcome, body: bytes) -> None:
        invocation.outcome, invocation.body = outcome, body
        self._reply(202, b'{"status":"OK"}', {})

    def _refuse(self, status: int, error_type: str) -> None:
        self.server.backend.complain(f"{self.command} {self.path} got {status} {error_type}")
        self._reply(status, json.dumps({"errorType": error_type, "errorMessage": error_type}).encode(), {})

    def _reply(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
