"""A threaded keep-alive HTTP/1.1 server on loopback that stops at once."""

import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler
from typing import Any


@dataclass
class Request:
    method: str
    target: str  # the path and the query, as sent
    headers: dict[str, str]  # names in lower case
    body: bytes

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class NoResponse(Enum):
    HANG_UP = auto()
    STAY_SILENT = auto()


Handler = Callable[[Request], Response | NoResponse]


class Server:
    def __init__(self, handler: Handler, tls: ssl.SSLContext | None) -> None:
        self.handler = handler
        self._tls = tls
        self._connections: set[socket.socket] = set()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port: int = self._listener.getsockname()[1]
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        # Shutting a socket down wakes the thread that is blocked on it; closing it does not.
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        for connection in list(self._connections):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def _accept(self) -> None:
        while True:
            try:
                connection, _ = self._listener.accept()
            except OSError:
                return
            with suppress(OSError):
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if self._tls:
                    connection = self._tls.wrap_socket(connection, True, do_handshake_on_connect=False)
                self._connections.add(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        # Tests kill clients and make them refuse certificates, so a broken connection is ordinary.
        with connection, suppress(OSError):
            _Connection(connection, ("127.0.0.1", 0), self)  # type: ignore[arg-type]
        self._connections.discard(connection)


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Any

    def _exchange(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            self.close_connection = True
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.handler(Request(self.command, self.path, headers, body))
        if isinstance(response, Response):
            self._send(response)
            return
        self.close_connection = True
        if response is NoResponse.STAY_SILENT:
            self.rfile.read()

    do_GET = do_POST = do_PUT = do_DELETE = _exchange

    def _send(self, response: Response) -> None:
        reason = self.responses.get(response.status, ("Unknown",))[0]
        headers = {**response.headers, "Content-Length": len(response.body)}
        lines = [f"HTTP/1.1 {response.status} {reason}", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        self.wfile.write("\r\n".join(lines).encode() + response.body)

    def log_message(self, format: str, *args: Any) -> None:
        """The gateway's journal is the log."""
