"""Custom resources: sends each operation to the provider as an event, and waits for the answer."""

import json
import uuid
from typing import Any, Literal, Protocol

from localaws.clock import Clock, Process
from localaws.stack.resource import Resource, ResourceFailed
from localaws.stack.responses import Request, ResponseBucket
from localaws.stack.template import Json

MAX_SERVICE_TIMEOUT = 3600


class Provider(Protocol):
    @property
    def idle(self) -> bool: ...

    def invoke_async(self, event: Any) -> object: ...


class CustomResources:
    def __init__(self, clock: Clock, bucket: ResponseBucket) -> None:
        self.providers: dict[str, Provider] = {}
        """By service token."""
        self.requests: list[Request] = []
        self.duplicates: Literal["in turn", "at once"] | None = None
        """Whether every event is delivered twice."""
        self.reuse_request_ids = False
        """Whether an event that repeats an earlier one, as in a retried update, has its RequestId too."""
        self._clock = clock
        self._bucket = bucket
        self._request_ids: dict[str, str] = {}

    def create(self, resource: Resource) -> Process:
        request = self._checked_request("Create", resource)
        resource.physical_id = resource.invent_name()  # What a Delete carries if no answer comes.
        yield from self._exchange(request, resource)

    def update(self, resource: Resource, old: Resource) -> Process:
        yield from self._exchange(self._checked_request("Update", resource, old.properties), resource)

    def delete(self, resource: Resource) -> Process:
        yield from self._exchange(self._checked_request("Delete", resource), resource)

    def request(self, request_type: str, resource: Resource, old_properties: Json | None = None) -> Request:
        """Builds an event without sending it."""
        shared = ("ServiceToken", "ServiceTimeout")
        event: Json = {
            "RequestType": request_type,
            **{name: resource.properties[name] for name in shared if name in resource.properties},
            "StackId": resource.stack_id,
            "LogicalResourceId": resource.logical_id,
            "ResourceType": resource.type,
            "ResourceProperties": resource.properties,
        }
        if request_type != "Create":
            event["PhysicalResourceId"] = resource.physical_id
        if old_properties is not None:
            event["OldResourceProperties"] = old_properties
        event["RequestId"] = self._request_id(event)
        request = Request(event, self._clock.now())
        event["ResponseURL"] = self._bucket.presign(request)
        self.requests.append(request)
        return request

    def deliver(self, request: Request, provider: Provider, payload: Any = None) -> Process:
        """Ends when an answer has come, or none will in time."""
        payload, earlier = request.event if payload is None else payload, len(request.answers)
        provider.invoke_async(payload)
        if self.duplicates == "at once":
            provider.invoke_async(payload)
        yield from self._await_answers(request, provider, earlier + 1)
        if self.duplicates == "in turn" and len(request.answers) > earlier:
            provider.invoke_async(payload)
            yield from self._await_answers(request, provider, earlier + 2)

    def _await_answers(self, request: Request, provider: Provider, count: int) -> Process:
        def over() -> bool:
            # A real clock cannot skip to the timeout, but an idle provider will not answer any more.
            return (provider.idle and not self._clock.fast) or len(request.answers) >= count

        timeout = _service_timeout(request.event) or MAX_SERVICE_TIMEOUT
        yield from self._clock.wait(over, timeout)

    def _checked_request(self, request_type: str, resource: Resource, old: Json | None = None) -> Request:
        token = resource.properties.get("ServiceToken")
        if token not in self.providers:
            raise ResourceFailed(f"Function not found: {token}" if token else "ServiceToken is required")
        if not _service_timeout(resource.properties):
            raise ResourceFailed(f"ServiceTimeout must be between 1 and {MAX_SERVICE_TIMEOUT} seconds")
        return self.request(request_type, resource, old)

    def _exchange(self, request: Request, resource: Resource) -> Process:
        request_id = request.event["RequestId"]
        yield from self.deliver(request, self.providers[request.event["ServiceToken"]])
        if not (answer := request.answer):
            raise ResourceFailed(
                "CloudFormation did not receive a response from your Custom Resource. "
                f"Please check your logs for requestId [{request_id}]."
            )
        resource.physical_id = answer.physical_id
        if answer.status == "FAILED":
            raise ResourceFailed(
                "Received response status [FAILED] from custom resource. "
                f"Message returned: {answer.reason} (RequestId: {request_id})"
            )
        resource.attributes = dict(answer.data)

    def _request_id(self, event: Json) -> str:
        key = json.dumps(event, sort_keys=True)
        if not self.reuse_request_ids or key not in self._request_ids:
            self._request_ids[key] = str(uuid.uuid4())
        return self._request_ids[key]


def _service_timeout(holder: Json) -> int | None:
    text = str(holder.get("ServiceTimeout", MAX_SERVICE_TIMEOUT))
    return int(text) if text.isdecimal() and 1 <= int(text) <= MAX_SERVICE_TIMEOUT else None
