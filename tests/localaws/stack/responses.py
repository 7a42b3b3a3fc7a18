"""The bucket behind a ResponseURL. It is stricter than S3: it also checks what CloudFormation would."""

import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any
from urllib.parse import quote

from localaws.clock import Clock
from localaws.stack.template import Json

MOUNT = "/cloudformation-custom-resource-response/"
MAX_BODY_BYTES = 4096
MAX_ID_BYTES = 1024
URL_LIFETIME_SECONDS = 7200
ECHOED = ("StackId", "RequestId", "LogicalResourceId")
MEMBERS = {*ECHOED, "Status", "Reason", "PhysicalResourceId", "NoEcho", "Data"}


@dataclass(frozen=True)
class Answer:
    status: str
    physical_id: str
    reason: str
    data: dict[str, str]
    time: float
    body: bytes = field(repr=False)


@dataclass(eq=False)
class Request:
    """One custom resource event, and every valid answer to it. The first one counts."""

    event: Json
    issued: float
    answers: list[Answer] = field(default_factory=list)
    puts: int = 0
    on_answer: Callable[[Answer], object] = field(default=lambda _: None, repr=False)

    @property
    def type(self) -> str:
        return str(self.event["RequestType"])

    @property
    def answer(self) -> Answer | None:
        return self.answers[0] if self.answers else None


class ResponseBucket:
    def __init__(self, clock: Clock, base_url: str, region: str) -> None:
        self.base_url = base_url
        self.violations: list[str] = []
        self._clock = clock
        self._region = region
        self._requests: dict[str, Request] = {}
        self._refusals: list[int] = []

    def fail_next(self, count: int = 1, status: int = 500) -> None:
        """Refuses the next PUTs with this HTTP status."""
        self._refusals += [status] * count

    def presign(self, request: Request) -> str:
        key = quote("|".join(request.event[name] for name in ("StackId", "LogicalResourceId", "RequestId")))
        date = f"{datetime.fromtimestamp(request.issued, timezone.utc):%Y%m%dT%H%M%SZ}"
        credential = quote(f"AKIDEXAMPLE/{date[:8]}/{self._region}/s3/aws4_request", safe="")
        target = (
            f"{MOUNT}{key}?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Date={date}&X-Amz-SignedHeaders=host"
            f"&X-Amz-Expires={URL_LIFETIME_SECONDS}&X-Amz-Credential={credential}"
            f"&X-Amz-Signature={secrets.token_hex(32)}"
        )
        self._requests[target] = request
        return self.base_url + target

    def receive(self, method: str, target: str, headers: Mapping[str, str], body: bytes) -> int:
        """Takes an HTTP request whose `target` is the path and query as sent, and gives the status."""
        request = self._requests.get(target)
        if not request:
            self.violations.append(f"ResponseURL: not one that was issued: {target}")
            return 403
        request.puts += 1
        if problems := _transport_problems(method, {name.lower(): value for name, value in headers.items()}):
            self._complain(request, problems)
            return 403
        if self._clock.now() > request.issued + URL_LIFETIME_SECONDS:
            return 403
        if self._refusals:
            return self._refusals.pop(0)
        self._read(request, body)
        return 200  # S3 stores anything.

    def _read(self, request: Request, body: bytes) -> None:
        try:
            reply = json.loads(body.decode())
            json.dumps(reply, ensure_ascii=False).encode()  # Refuses an escaped lone surrogate.
        except ValueError as error:
            self._complain(request, [f"the body is not JSON in UTF-8: {error}"])
            return
        problems = _problems(request.event, reply) if isinstance(reply, dict) else ["not a JSON object"]
        if len(body) > MAX_BODY_BYTES:
            problems.append(f"Response object is too long: {len(body)} bytes")
        if problems:
            self._complain(request, problems)
            return
        status, physical_id = reply["Status"], reply["PhysicalResourceId"]
        reason, data = reply.get("Reason", ""), reply.get("Data", {})
        if any(character < " " for character in reason):
            # CloudFormation takes the answer, and the stack's events cannot be read from then on.
            self._complain(request, [f"Reason has a control character: {reason!r}"])
        answer = Answer(status, physical_id, reason, data, self._clock.now(), body)
        request.on_answer(answer)
        request.answers.append(answer)
        self._clock.notify()

    def _complain(self, request: Request, problems: list[str]) -> None:
        subject = f"answer to {request.event.get('RequestType')} of {request.event.get('LogicalResourceId')}"
        self.violations += [f"{subject}: {problem}" for problem in problems]


def _transport_problems(method: str, headers: dict[str, str]) -> list[str]:
    signed = [name for name in headers if name == "authorization" or name.startswith("x-amz-")]
    rules = {
        "the method must be PUT": method == "PUT",
        "Content-Type must be absent or empty": not headers.get("content-type"),
        "Content-Length is required": "content-length" in headers,
        f"the URL is the only credential, yet {signed} came too": not signed,
    }
    return [rule for rule, holds in rules.items() if not holds]


def _problems(event: Json, reply: Json) -> list[str]:
    physical_id, reason, data = (
        reply.get("PhysicalResourceId"),
        reply.get("Reason", ""),
        reply.get("Data", {}),
    )
    deleted_id = event.get("PhysicalResourceId") if event.get("RequestType") == "Delete" else None
    rules = {
        **{f"{name} must be copied": name not in event or reply.get(name) == event[name] for name in ECHOED},
        f"unknown members {sorted(reply.keys() - MEMBERS)}": reply.keys() <= MEMBERS,
        "Status must be SUCCESS or FAILED": reply.get("Status") in ("SUCCESS", "FAILED"),
        "Invalid PhysicalResourceId": _is_id(physical_id),
        "a Delete must repeat its PhysicalResourceId": not _is_id(deleted_id) or physical_id == deleted_id,
        "Reason must be a string": isinstance(reason, str),
        "FAILED needs a Reason": reply.get("Status") != "FAILED" or reason,
        "NoEcho must be a boolean": isinstance(reply.get("NoEcho", False), bool),
        "Data must be an object of strings": isinstance(data, dict)
        and all(isinstance(value, str) for value in data.values()),
    }
    return [rule for rule, holds in rules.items() if not holds]


def _is_id(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value.encode(errors="replace")) <= MAX_ID_BYTES
