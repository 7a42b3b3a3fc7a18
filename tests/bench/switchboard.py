"""HTTP servers on loopback that share the caller's thread.

Their time is part of every figure. The gateway's server, with a thread for each connection and a full
header parser, would cost as much as the layer's whole cold start.
"""

import selectors
import socket
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field

from localaws.gateway.server import Request, Response

PATIENCE_SECONDS = 30
Handler = Callable[[Request, socket.socket], None]


@dataclass
class _Port:
    handler: Handler
    tls: ssl.SSLContext | None


@dataclass
class _Connection:
    handler: Handler
    received: bytearray = field(default_factory=bytearray)


class Switchboard:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    def listen(self, handler: Handler, tls: ssl.SSLContext | None = None) -> str:
        """Gives the address. The handler calls `respond` on the connection, at once or later."""
        listener = socket.create_server(("127.0.0.1", 0))
        self._selector.register(listener, selectors.EVENT_READ, _Port(handler, tls))
        return f"127.0.0.1:{listener.getsockname()[1]}"

    def serve_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            ready = self._selector.select(PATIENCE_SECONDS)
            if not ready:
                raise TimeoutError(f"No request came for {PATIENCE_SECONDS} s")
            for key, _ in ready:
                assert isinstance(key.fileobj, socket.socket)
                if isinstance(key.data, _Port):
                    self._accept(key.fileobj, key.data)
                else:
                    self._read(key.fileobj, key.data)

    def hang_up(self) -> None:
        """Ends the connections, and goes on listening."""
        for key in list(self._selector.get_map().values()):
            if isinstance(key.data, _Connection):
                self._drop(key)

    def close(self) -> None:
        for key in list(self._selector.get_map().values()):
            self._drop(key)
        self._selector.close()

    def _accept(self, listener: socket.socket, port: _Port) -> None:
        client, _ = listener.accept()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.settimeout(PATIENCE_SECONDS)
        client = port.tls.wrap_socket(client, server_side=True) if port.tls else client
        self._selector.register(client, selectors.EVENT_READ, _Connection(port.handler))

    def _read(self, client: socket.socket, connection: _Connection) -> None:
        chunk = client.recv(65536)
        connection.received += chunk
        if not chunk:
            self._drop(self._selector.get_key(client))
        elif request := _whole_request(bytes(connection.received)):
            connection.received.clear()
            connection.handler(request, client)

    def _drop(self, key: selectors.SelectorKey) -> None:
        assert isinstance(key.fileobj, socket.socket)
        self._selector.unregister(key.fileobj)
        key.fileobj.close()


def respond(client: socket.socket, response: Response) -> None:
    headers = {**response.headers, "Content-Length": len(response.body)}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    client.sendall(f"HTTP/1.1 {response.status} Canned\r\n{head}\r\n".encode() + response.body)


def _whole_request(received: bytes) -> Request | None:
    head, blank_line, body = received.partition(b"\r\n\r\n")
    first, *lines = head.decode().split("\r\n")
    headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
    if not blank_line or len(body) < int(headers.get("content-length", 0)):
        return None
    method, target, _ = first.split()
    return Request(method, target, headers, body)
