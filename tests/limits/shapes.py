"""Events and AWS replies of a given size, in the shapes that cost the most memory for it."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from limits.memory import MIB
from limits.workloads import listener_properties
from localaws.account import LocalAws
from localaws.gateway.server import Response, Server
from localaws.stack.responses import Request

EVENT_LIMIT = MIB
DEPTH_LIMIT = 32
REPLY_LIMIT = 16 * MIB
REPLY_VALUES_LIMIT = 250_000

# How a value opens, what it repeats, and how it closes.
SHAPES = {
    "one string": ('"', "x", '"'),
    "numbers": ("[", "0,", "0]"),
    "empty strings": ("[", '"",', '""]'),
    "letters": ("[", '"a",', '"a"]'),
    "empty objects": ("[", "{},", "{}]"),
    "members": ("{", '"":0,', '"":0}'),
}
HOLE = "<filled in>"


def filled(event: Any, shape: str, size: int) -> bytes:
    """The event in exactly `size` bytes, with the shape where it had HOLE."""
    opening, unit, ending = SHAPES[shape]
    before, after = json.dumps(event).split(json.dumps(HOLE))
    count = (size - len(before + opening + ending + after)) // len(unit)
    return (before + opening + unit * count + ending + after).ljust(size).encode()


def nested(event: Any, levels: int) -> bytes:
    """The event with lists in a property's HOLE, down to that level. The properties are on the second."""
    return json.dumps(event).replace(json.dumps(HOLE), "[" * (levels - 2) + "]" * (levels - 2)).encode()


def padded_reply(service: str, size: int, values: int) -> bytes:
    """A reply that finds nothing, in exactly `size` bytes, of which about so many values take most."""
    filler = "x" * (size // (values + 20) - 7)
    if service == "ECS":
        text = '{"services":[],"padding":{' + ",".join([f'"a":"{filler}"'] * values) + "}}"
    else:
        elements = f"<a>{filler}</a>" * values
        text = f"<Response><DescribeStacksResult>{elements}</DescribeStacksResult></Response>"
    return text.ljust(size).encode()


@contextmanager
def replying(aws: LocalAws, service: str, body: bytes) -> Iterator[Request]:
    """Gives a Create that calls the service, ECS or CLOUDFORMATION, which answers anything with the body."""
    with closing(Server(lambda _: Response(200, body), None)) as server:
        aws.function.variables[f"AWS_ENDPOINT_URL_{service}"] = f"http://127.0.0.1:{server.port}"
        yield aws.request("Create", "Custom::BlueGreenListener", listener_properties(aws))
