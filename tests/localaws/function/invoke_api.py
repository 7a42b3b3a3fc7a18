"""lambda:Invoke, served through the gateway."""

import threading

from localaws.clock import Clock
from localaws.errors import AwsError
from localaws.function.host import CHAIN_LIMIT, Function
from localaws.function.invocation import Invocation, Trace
from localaws.gateway import Gateway, NoResponse, Request, Response
from localaws.services.api import Json

MAX_EVENT_BYTES = 1024 * 1024


class _Exchange(threading.local):
    trace: Trace
    awaited: Invocation | None


class InvokeApi:
    """A model sees no headers and must not block, so a mount around the gateway's own route does both."""

    def __init__(self, function: Function, gateway: Gateway, clock: Clock) -> None:
        self._function = function
        self._gateway = gateway
        self._clock = clock
        self._exchange = _Exchange()
        gateway.cloud.register("lambda", self)
        gateway.mount("/2015-03-31/functions/", self._serve)

    def invoke(self, request: Json) -> Json:
        name = request["FunctionName"].removesuffix(":$LATEST")
        if name not in (self._function.name, self._function.arn):
            raise AwsError("ResourceNotFoundException", f"Function not found: {name}", 404)
        kind, payload = request.get("InvocationType"), request["Payload"] or b"{}"
        if kind == "DryRun":
            return {"StatusCode": 204}
        if kind == "Event":
            if len(payload) > MAX_EVENT_BYTES:
                message = (
                    f"Request must be smaller than {MAX_EVENT_BYTES} bytes for the InvokeAsync operation"
                )
                raise AwsError("RequestTooLargeException", message, 413)
            self._function.hand_over(payload, self._exchange.trace)
            return {"StatusCode": 202}
        if self._exchange.trace.hops >= CHAIN_LIMIT:
            raise AwsError("RecursiveInvocationException", "Lambda detected a recursive loop and stopped it")
        self._exchange.awaited = self._function.start(Invocation(payload, self._exchange.trace))
        return {"StatusCode": 200, "ExecutedVersion": "$LATEST"}

    def _serve(self, request: Request) -> Response | NoResponse:
        self._exchange.trace = Trace.following(request.headers.get("x-amzn-trace-id"))
        self._exchange.awaited = None
        response = self._gateway._serve_signed(request)
        return self._with_result(response, self._exchange.awaited)

    def _with_result(
        self, response: Response | NoResponse, invocation: Invocation | None
    ) -> Response | NoResponse:
        if invocation and isinstance(response, Response):
            self._clock.run_until(lambda: invocation.ended)
            response.body = invocation.body
            if invocation.failed:
                response.headers["X-Amz-Function-Error"] = "Unhandled"
        return response
