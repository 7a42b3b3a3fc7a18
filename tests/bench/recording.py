"""One Create of a deployment group as the layer performs it on the local AWS, kept for replaying."""

import functools
import http.client
import json
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl

from localaws.account import RELEASED_EXAMPLES, LocalAws
from localaws.gateway.server import Request, Response, Server
from localaws.stack.template import Json

PAGE_SIZE = 400  # AWS does not cut a list of three listeners into pages, as the tests' gateway does.


class Call(NamedTuple):
    """What a request asks for, whichever client spelled it."""

    operation: str
    parameters: str


@dataclass(frozen=True)
class Recording:
    event: Json
    exchanges: list[tuple[Call, Response]]
    answer: Json


def call_in(request: Request) -> Call:
    return _decode(request.headers.get("x-amz-target", ""), request.body)


@functools.cache
def _decode(target: str, body: bytes) -> Call:
    parameters = json.loads(body, object_hook=_without_false) if target else dict(parse_qsl(body.decode()))
    operation = target.partition(".")[2] or parameters["Action"]
    return Call(operation, json.dumps(parameters, sort_keys=True))


def _without_false(members: Json) -> Json:
    """Go's SDK leaves such members out, which means the same to AWS."""
    return {name: value for name, value in members.items() if value is not False}


def record() -> Recording:
    """Creates the Fargate example, takes its group away, and listens while the layer makes it again."""
    exchanges: list[tuple[Call, Response]] = []

    def relay(request: Request) -> Response:
        exchanges.append((call_in(request), _forward(request, aws.gateway.port)))
        return exchanges[-1][1]

    with LocalAws(page_size=PAGE_SIZE) as aws, closing(Server(relay, None)) as relaying:
        stack = aws.create_stack(RELEASED_EXAMPLES / "fargate.yaml", Image="web:1")
        group = {
            "applicationName": stack.ref("Application"),
            "deploymentGroupName": stack.ref("DeploymentGroup"),
        }
        aws.cloud.call("codedeploy", "DeleteDeploymentGroup", **group)
        aws.settle()
        aws.function.recycle()
        aws.function.variables["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{relaying.port}"

        resource = stack.resources["DeploymentGroup"]
        request = aws.request(
            "Create", resource.type, resource.properties, logical_id="DeploymentGroup", stack=stack
        )
        answer = aws.deliver(request)
        assert answer.status == "SUCCESS", answer.reason
        aws.verify()
    return Recording(request.event, exchanges, json.loads(answer.body))


def _forward(request: Request, port: int) -> Response:
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as gateway:
        gateway.request(request.method, request.target, request.body, request.headers)
        reply = gateway.getresponse()
        headers = {name: value for name, value in reply.getheaders() if name != "Content-Length"}
        return Response(reply.status, reply.read(), headers)
