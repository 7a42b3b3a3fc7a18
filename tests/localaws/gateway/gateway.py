"""Serves a Cloud over HTTP, and refuses whatever AWS would refuse or the provider's role does not allow."""

from __future__ import annotations

import math
import ssl
import traceback
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from botocore.model import OperationModel

from localaws.errors import AwsError, BadRequest
from localaws.gateway import paging, permissions, replies, requests
from localaws.gateway.faults import Fault, Kind
from localaws.gateway.journal import Call
from localaws.gateway.policy import Permission, allows
from localaws.gateway.rates import ASSUMED_RATES, Rate, RateLimits
from localaws.gateway.server import Handler, NoResponse, Request, Response, Server
from localaws.gateway.signature import Credentials, Signature
from localaws.gateway.staleness import Staleness
from localaws.services import api
from localaws.services.api import Json
from localaws.services.validation import validate

if TYPE_CHECKING:
    from localaws.cloud import Cloud

POLLS = {
    "BatchGetDeployments",
    "DescribeAutoScalingGroups",
    "DescribeContainerInstances",
    "DescribeServices",
    "DescribeTargetHealth",
    "GetDeployment",
    "GetDeploymentGroup",
    "GetDeploymentTarget",
    "ListContainerInstances",
    "ListDeployments",
    "ListTasks",
}
CREATES_WITHOUT_TOKEN = {"CreateDeployment", "CreateDeploymentGroup", "CreateRule"}


class Gateway:
    """Listens from construction until `close`. A test must end with `violations` empty."""

    # `policy` and injected faults apply to the provider's role. The administrator may do anything.
    provider = Credentials(
        "provider", "ASIALOCALPROVIDER000", "provider/secret+key", "provider/session+token=="
    )
    administrator = Credentials("administrator", "AKIALOCALADMIN000000", "administrator/secret+key")

    def __init__(
        self, cloud: Cloud, *, certificate: Path | None = None, key: Path | None = None, page_size: int = 3
    ) -> None:
        self.cloud = cloud
        self.page_size = page_size
        self.policy: Json | list[Json] | None = None  # IAM documents; None allows everything
        self.violations: list[str] = []
        self.journal: list[Call] = []
        self.faults: list[Fault] = []
        self._staleness = Staleness(cloud)
        self._rate_limits = RateLimits({}, cloud.now())
        self._mounts: dict[str, Handler] = {}
        self._replies_to_lose = set(CREATES_WITHOUT_TOKEN if cloud.switches.first_create_replies_lost else ())
        self._server = Server(self._route, _tls_context(certificate, key) if certificate else None)
        self.port = self._server.port
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self) -> Gateway:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.close()

    def environment(self, credentials: Credentials = provider) -> dict[str, str]:
        """The variables that point an AWS client here and nowhere else."""
        return {
            **credentials.environment(),
            "AWS_REGION": self.cloud.region,
            "AWS_DEFAULT_REGION": self.cloud.region,
            "AWS_ENDPOINT_URL": self.url,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def mount(self, path_prefix: str, handler: Handler) -> None:
        """Serve a path without a signature, and without the cloud's lock."""
        self._mounts[path_prefix] = handler

    def inject(
        self,
        kind: Kind,
        operation: str | None = None,
        *,
        nth: int = 1,
        always: bool = False,
        run: Callable[[Call], object] | None = None,
        changes: int = 1,
        within: float = math.inf,
    ) -> Fault:
        """Strike the provider's nth call from now (of one operation, or of any), or all from then on.

        "before" and "after" call `run` without the cloud's lock; "after" runs before the reply is sent.

        "stale" answers a read as before the latest `changes` to its own reply. It misses only changes that
        are at most `within` seconds old, and that came after this call or after `remember`. With none to
        miss, or on a write, the answer is true. The journal's `was_stale` tells which it was.
        """
        if kind == "stale":
            self._staleness.prepare(operation, within)
        fault = Fault(kind, operation, nth, always, run, changes, within)
        self.faults.append(fault)
        return fault

    def remember(self) -> None:
        """Lets a "stale" fault or a lag that is set up later reach back to now."""
        self._staleness.prepare(None)

    def lag(self, seconds: float, *operations: str) -> None:
        """From now on, these reads show the provider what was true so long ago. 0 ends that."""
        for operation in operations:
            self._staleness.set_lag(operation, seconds)

    def can_lag(self, service: str, operation: str) -> bool:
        return self._staleness.can_answer_late(service, operation)

    @property
    def has_lags(self) -> bool:
        return any(self._staleness.lags.values())

    def limit_rates(self, rates: Mapping[str, Rate] = ASSUMED_RATES) -> None:
        """Throttles the provider's calls beyond these rates, starting with full buckets. {} ends that."""
        self._rate_limits = RateLimits(rates, self.cloud.now())

    def calls(self, *operations: str) -> list[Call]:
        return [call for call in self.journal if call.operation in operations]

    def writes(self, since: int = 0) -> list[Call]:
        """The writes in the journal, from an earlier length of it."""
        return [call for call in self.journal[since:] if call.is_write]

    def _route(self, request: Request) -> Response | NoResponse:
        try:
            for prefix, handler in list(self._mounts.items()):
                if request.path.startswith(prefix):
                    return handler(request)
            return self._serve_signed(request)
        except Exception:
            # A client would retry a 500 and hide the bug, so it has to fail the test.
            self.violations.append(f"The local AWS failed on {request.path}:\n{traceback.format_exc()}")
            return Response(500)

    def _serve_signed(self, request: Request) -> Response | NoResponse:
        service, request_id = None, str(uuid.uuid4())
        try:
            signature = Signature(request)
            service = self._service_signed_as(signature.signing_name)
            caller = signature.verify(
                (self.provider, self.administrator), self.cloud.region, self.cloud.now()
            )
            operation, params = requests.decode(service, request)
            validate(operation, params)
        except BadRequest as error:
            self.violations.append(str(error))
            return replies.failure(service, error, request_id)
        call = Call(service, operation.name, params, self.cloud.now(), caller.name)
        return self._serve_with_faults(call, operation, request_id)

    def _service_signed_as(self, signing_name: str) -> str:
        for service in self.cloud.models:
            if api.service(service).signing_name == signing_name:
                return service
        raise BadRequest("SignatureDoesNotMatch", f"No service here is signed as {signing_name!r}", 403)

    def _serve_with_faults(
        self, call: Call, operation: OperationModel, request_id: str
    ) -> Response | NoResponse:
        with self.cloud.lock:
            self.journal.append(call)
            faults = [
                each for each in self.faults if call.caller == self.provider.name and each.strikes(call)
            ]
        kinds = {fault.kind for fault in faults}
        _run_callbacks(faults, "before", call)
        if "silence" in kinds:
            call.outcome = "silent"
            return NoResponse.STAY_SILENT
        response = self._answer(call, operation, faults, request_id)
        _run_callbacks(faults, "after", call)
        if self._loses_reply(call) or "drop_reply" in kinds:
            call.outcome = "dropped" if call.outcome == "ok" else call.outcome
            return NoResponse.HANG_UP
        return response

    def _loses_reply(self, call: Call) -> bool:
        if (
            call.caller == self.provider.name
            and call.outcome == "ok"
            and call.operation in self._replies_to_lose
        ):
            self._replies_to_lose.discard(call.operation)
            return True
        return False

    def _answer(
        self, call: Call, operation: OperationModel, faults: list[Fault], request_id: str
    ) -> Response:
        try:
            with self.cloud.acting_as(call.caller):
                self._authorize(call)
                self._raise_injected(call, {fault.kind for fault in faults} | self._over_the_limit(call))
                if call.operation in POLLS:
                    self.cloud.note_poll(f"{call.operation} {call.params}")
                reply = self._perform(call, faults)
                reply = paging.page(call.service, call.operation, call.params, reply, self.page_size)
                call.outcome = "ok"
                return replies.success(operation, reply, request_id)
        except AwsError as error:
            if isinstance(error, BadRequest):
                self.violations.append(str(error))
            call.outcome = error.code
            return replies.failure(call.service, error, request_id)

    def _over_the_limit(self, call: Call) -> set[Kind]:
        if call.caller != self.provider.name or self._rate_limits.admit(call, self.cloud.now()):
            return set()
        return {"throttle"}

    def _perform(self, call: Call, faults: list[Fault]) -> Json:
        if call.caller != self.provider.name:
            return self.cloud.perform(call.service, call.operation, call.params)
        return self._staleness.perform(call, next((each for each in faults if each.kind == "stale"), None))

    def _authorize(self, call: Call) -> None:
        if call.caller != self.provider.name or self.policy is None:
            return
        for permission in permissions.needed(self.cloud, call):
            if not allows(self.policy, permission):
                raise self._denial(call, permission, BadRequest)

    def _raise_injected(self, call: Call, faults: set[Kind]) -> None:
        if "deny" in faults:
            raise self._denial(call, next(permissions.needed(self.cloud, call)), AwsError)
        if "throttle" in faults and call.service == "lambda":
            raise AwsError("TooManyRequestsException", "Rate Exceeded.", 429)
        if "throttle" in faults:
            raise AwsError("Throttling" if _speaks_query(call) else "ThrottlingException", "Rate exceeded")
        if "server_error" in faults:
            raise AwsError(
                "InternalFailure", "The request processing has failed because of an unknown error.", 500
            )

    def _denial(self, call: Call, permission: Permission, kind: type[AwsError]) -> AwsError:
        user = f"arn:{self.cloud.partition}:sts::{self.cloud.account}:assumed-role/provider/function"
        message = (
            f"User: {user} is not authorized to perform: {permission.action} on resource: "
            f"{permission.resource} because no identity-based policy allows the {permission.action} action"
        )
        if _speaks_query(call):
            return kind("AccessDenied", message, 403)
        return kind("AccessDeniedException", message, 403 if call.service == "lambda" else 400)


def _speaks_query(call: Call) -> bool:
    return bool(api.service(call.service).protocol == "query")


def _run_callbacks(faults: list[Fault], moment: Kind, call: Call) -> None:
    for fault in faults:
        if fault.kind == moment and fault.run:
            fault.run(call)


def _tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context
