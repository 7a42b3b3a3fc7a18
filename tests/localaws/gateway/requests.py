"""Turns an HTTP request into an operation and its parameters, in each of AWS's three protocols."""

import json
import re
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, unquote

from botocore.model import OperationModel
from botocore.serialize import QuerySerializer

from localaws.errors import BadRequest
from localaws.gateway.server import Request
from localaws.services import api
from localaws.services.api import Json

INVOKE_PATH = re.compile(r"/2015-03-31/functions/([^/]+)/invocations")
FORM_ENCODED = re.compile(rb"[\w.~*+=&%-]*")
QUERY_SCALARS: dict[str, Any] = {
    "boolean": {"true": True, "false": False}.__getitem__,
    "integer": int,
    "long": int,
    "double": float,
    "float": float,
    "timestamp": lambda text: datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp(),
}


def decode(service: str, request: Request) -> tuple[OperationModel, Json]:
    decoder = {"json": _json, "query": _query, "rest-json": _invoke}[api.service(service).protocol]
    try:
        return decoder(service, request)
    except ValueError as error:
        raise BadRequest("SerializationException", f"Malformed {service} request: {error}") from error


def _expect_post(request: Request, content_type: str) -> None:
    sent = (request.method, request.target, request.headers.get("content-type", "").partition(";")[0])
    if sent != ("POST", "/", content_type):
        raise ValueError(f"expected POST / with {content_type}, not {sent}")


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(f"a name is repeated among {[name for name, _ in pairs]}")
    return members


def _json(service: str, request: Request) -> tuple[OperationModel, Json]:
    metadata = api.service(service).metadata
    _expect_post(request, f"application/x-amz-json-{metadata['jsonVersion']}")
    prefix, _, name = request.headers.get("x-amz-target", "").rpartition(".")
    if prefix != metadata["targetPrefix"]:
        raise BadRequest("UnknownOperationException", f"X-Amz-Target must begin {metadata['targetPrefix']}")
    return api.operation(service, name), json.loads(request.body.decode(), object_pairs_hook=_unique)


def _query(service: str, request: Request) -> tuple[OperationModel, Json]:
    _expect_post(request, "application/x-www-form-urlencoded")
    if not FORM_ENCODED.fullmatch(request.body):
        raise ValueError("the body has characters that must be percent-encoded")
    pairs = parse_qsl(request.body.decode(), keep_blank_values=True, strict_parsing=True, errors="strict")
    sent = _unique(pairs)
    operation = api.operation(service, sent.get("Action", ""))
    params = _from_tree(operation.input_shape, _tree(sent)) if operation.input_shape else {}
    # Whatever the decoder skipped or misread shows as a difference from botocore's own encoding.
    encoded = QuerySerializer().serialize_to_request(params, operation)["body"]
    differing = set(sent.items()) ^ {(key, str(value)) for key, value in encoded.items()}
    if differing:
        keys = sorted({key for key, _ in differing})
        raise BadRequest("ValidationError", f"{operation.name} is not encoded as its model says: {keys}")
    return operation, params


def _tree(flat: dict[str, str]) -> Json:
    """Nest dotted keys. A node's own text goes under the empty name."""
    root: Json = {}
    for key, text in flat.items():
        node = root
        for part in filter(None, key.split(".")):
            node = node.setdefault(part, {})
        node[""] = text
    return root


def _from_tree(shape: Any, node: Json) -> Any:
    if shape.type_name == "structure":
        return {
            name: _from_tree(member, node[name]) for name, member in shape.members.items() if name in node
        }
    if shape.type_name == "list":
        return [_from_tree(shape.member, item) for item in _numbered(node.get("member", {}))]
    if shape.type_name == "map":
        return {
            _from_tree(shape.key, entry.get("key", {})): _from_tree(shape.value, entry.get("value", {}))
            for entry in _numbered(node.get("entry", {}))
        }
    text = node.get("", "")
    try:
        return QUERY_SCALARS.get(shape.type_name, str)(text)
    except (KeyError, ValueError):
        raise ValueError(f"{text!r} is not a valid {shape.type_name} for {shape.name}") from None


def _numbered(node: Json) -> list[Json]:
    return [node[number] for number in sorted(filter(str.isdigit, node), key=int)]


def _invoke(service: str, request: Request) -> tuple[OperationModel, Json]:
    path = INVOKE_PATH.fullmatch(request.path)
    if service != "lambda" or request.method != "POST" or not path:
        raise BadRequest("UnknownOperationException", f"No model of {request.method} {request.path}", 404)
    if request.body:
        json.loads(request.body.decode())
    params: Json = {"FunctionName": unquote(path[1]), "Payload": request.body}
    params.update(parse_qsl(request.target.partition("?")[2]))
    operation = api.operation(service, "Invoke")
    shape: Any = operation.input_shape
    for name, member in shape.members.items():
        header = member.serialization.get("name", "").lower()
        if member.serialization.get("location") == "header" and header in request.headers:
            params[name] = request.headers[header]
    return operation, params
