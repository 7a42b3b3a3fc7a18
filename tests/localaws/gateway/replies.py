"""Writes replies from botocore's output shapes. A member that the shape lacks is a bug in a model."""

import json
from datetime import datetime, timezone
from typing import Any
from xml.sax.saxutils import escape

from botocore.model import OperationModel

from localaws.errors import AwsError
from localaws.gateway.server import Response
from localaws.services import api
from localaws.services.api import Json

QUOTES = {'"': "&quot;", "'": "&apos;", "\r": "&#xD;"}


def success(operation: OperationModel, reply: Json, request_id: str) -> Response:
    shape, protocol = operation.output_shape, operation.service_model.protocol
    if protocol == "rest-json":
        return _invoke_result(shape, reply, request_id)
    if protocol == "json":
        return _json_response(200, _to_json(shape, reply) if shape else {}, request_id)
    result = _element(f"{operation.name}Result", _to_xml(shape, reply)) if shape else ""
    metadata = _element("ResponseMetadata", _element("RequestId", request_id))
    return _xml_response(200, operation.metadata, f"{operation.name}Response", result + metadata, request_id)


def failure(service: str | None, error: AwsError, request_id: str) -> Response:
    protocol = api.service(service).protocol if service else "json"
    if service and protocol == "query":
        fields = {
            "Type": "Sender" if error.status < 500 else "Receiver",
            "Code": error.code,
            "Message": escape(error.message, QUOTES),
        }
        content = _element("Error", "".join(_element(name, text) for name, text in fields.items()))
        content += _element("RequestId", request_id)
        return _xml_response(
            error.status, api.service(service).metadata, "ErrorResponse", content, request_id
        )
    if protocol == "json":
        return _json_response(error.status, {"__type": error.code, "message": error.message}, request_id)
    response = _json_response(error.status, {"Type": "User", "Message": error.message}, request_id)
    response.headers |= {"Content-Type": "application/json", "x-amzn-ErrorType": error.code}
    return response


def _json_response(status: int, body: Json, request_id: str) -> Response:
    headers = {"Content-Type": "application/x-amz-json-1.1", "x-amzn-RequestId": request_id}
    return Response(status, json.dumps(body, separators=(",", ":")).encode(), headers)


def _xml_response(status: int, metadata: Json, root: str, content: str, request_id: str) -> Response:
    body = f'<{root} xmlns="{metadata["xmlNamespace"]}">\n  {content}\n</{root}>\n'
    return Response(status, body.encode(), {"Content-Type": "text/xml", "x-amzn-RequestId": request_id})


def _invoke_result(shape: Any, reply: Json, request_id: str) -> Response:
    headers = {"Content-Type": "application/json", "x-amzn-RequestId": request_id}
    for name, value in reply.items():
        serialization = shape.members[name].serialization
        if serialization.get("location") == "header" and value is not None:
            headers[serialization["name"]] = value
    payload = reply.get("Payload", b"")
    return Response(
        reply.get("StatusCode", 200), payload.encode() if isinstance(payload, str) else payload, headers
    )


def _epoch(moment: float | datetime) -> float:
    return round(moment.timestamp() if isinstance(moment, datetime) else moment, 3)


def _to_json(shape: Any, value: Any) -> Any:
    kind = shape.type_name
    if kind == "structure" and not shape.is_document_type:
        return {name: _to_json(shape.members[name], item) for name, item in value.items() if item is not None}
    if kind == "list":
        return [_to_json(shape.member, item) for item in value]
    if kind == "map":
        return {key: _to_json(shape.value, item) for key, item in value.items()}
    if kind == "timestamp":
        return _epoch(value)
    return float(value) if kind == "double" else value


def _element(name: str, content: str) -> str:
    return f"<{name}>{content}</{name}>" if content else f"<{name}/>"


def _to_xml(shape: Any, value: Any) -> str:
    kind = shape.type_name
    if kind == "structure":
        present = ((name, item) for name, item in value.items() if item is not None)
        return "".join(_element(name, _to_xml(shape.members[name], item)) for name, item in present)
    if kind == "list":
        return "".join(_element("member", _to_xml(shape.member, item)) for item in value)
    if kind == "map":
        return "".join(
            _element("entry", _element("key", escape(key)) + _element("value", _to_xml(shape.value, item)))
            for key, item in value.items()
        )
    if kind == "timestamp":
        moment = datetime.fromtimestamp(_epoch(value), timezone.utc)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return str(value).lower() if kind == "boolean" else escape(str(value), QUOTES)
