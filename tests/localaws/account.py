"""The whole local AWS in one object, with the provider deployed in it."""

import os
import platform
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from localaws.clock import Clock
from localaws.cloud import Cloud
from localaws.function.host import Function
from localaws.function.invoke_api import InvokeApi
from localaws.gateway import Gateway, Response
from localaws.gateway import Request as HttpRequest
from localaws.stack.engine import CloudFormation
from localaws.stack.resource import Resource
from localaws.stack.responses import MOUNT, Answer, Request, ResponseBucket
from localaws.stack.stack import Stack
from localaws.stack.template import Json, TemplateSource, load_template, stringify
from localaws.switches import USUAL, Switches
from localaws.timing import Timing

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "templates/examples"
RELEASED_EXAMPLES = ROOT / "tests/released_examples"
BOOTSTRAP = Path(os.environ.get("BLUEGREEN_BOOTSTRAP", ROOT / "build/dev/bootstrap")).resolve()
ARCHITECTURE = "arm64" if platform.machine() in ("aarch64", "arm64") else "x86_64"
PACKAGE = Path(os.environ.get("BLUEGREEN_PACKAGE", ROOT / f"dist/cfn-bluegreen-{ARCHITECTURE}.zip"))

PROVIDER_STACK = "cfn-bluegreen"
PROVIDER_PARAMETERS = {"CodeBucket": "artifacts", "LayerKey": "layer.zip", "FunctionKey": "function.zip"}
SURROUNDINGS = {
    "VpcId": "vpc-0a1b2c3d4e5f60718",
    "SubnetIds": "subnet-0a1b2c3d4e5f60001,subnet-0a1b2c3d4e5f60002",
    "CertificateArn": "arn:aws:acm:us-east-1:111122223333:certificate/first",
}
"""What a user's account holds already. A template that needs one of these parameters is given it."""


class LocalAws:
    """`command` runs the bootstrap, perhaps behind qemu or chroot. With `package`, it is only the prefix.

    A static binary cannot be put on the fast clock, so `package` implies `real_clock`.
    """

    def __init__(
        self,
        switches: Switches = USUAL,
        *,
        real_clock: bool = False,
        package: Path | None = None,
        command: Sequence[str | Path] = (),
        function_timeout: float | None = None,
        provider_parameters: Json | None = None,
        variables: Mapping[str, str | None] | None = None,
        region: str = "us-east-1",
        **gateway_options: Any,
    ) -> None:
        self.expect_breaches = False
        self._folder = tempfile.TemporaryDirectory(prefix="layer-")
        if package:
            command = [*command, unpack(package, Path(self._folder.name))]
        self.clock = Clock(None if real_clock or package else fast_clock_library())
        self.cloud = Cloud(self.clock.now, switches, region)
        self.gateway = Gateway(self.cloud, **gateway_options)
        self.responses = ResponseBucket(self.clock, self.gateway.url, region)
        self.gateway.mount(MOUNT, self._receive_answer)
        self.cloudformation = CloudFormation(self.cloud, self.clock, self.responses)
        self.cloud.register("cloudformation", self.cloudformation)

        self._command = [str(word) for word in command or [BOOTSTRAP]]
        self._variables = variables or {}
        self._function_timeout = function_timeout
        self.run_provider(self._deploy_provider(provider_parameters or {}))
        self.bare_stack = self.cloudformation.new_stack("bare")
        """Where `send` puts its resources. It has no template, and `enter` sets its status."""

    def __enter__(self) -> "LocalAws":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run_provider(self, stack: Stack) -> None:
        """Starts the function of a stack of provider.yaml, under that stack's policy. One runs at a time."""
        self.provider = stack
        self.service_token: str = stack.outputs["ServiceToken"]
        self._enforce_role()
        configured = stack.resources["Function"].properties.get("Environment", {})
        self.function = Function(
            self.clock,
            self.service_token,
            self._command,
            {**self.gateway.environment(), **configured.get("Variables", {}), **self._variables},
            self._function_timeout or int(self._provider_property("Function", "Timeout")),
        )
        InvokeApi(self.function, self.gateway, self.clock)
        self.cloudformation.custom.providers = {self.service_token: self.function}

    def update_provider(self, **parameters: Any) -> None:
        """Changes parameters of the provider's stack that concern its role."""
        assert self.provider.update(**parameters).status == "UPDATE_COMPLETE", self.provider
        self._enforce_role()

    def slow_down(self, **seconds: float) -> None:
        """From now on tasks, targets and instances move by simulated time. `seconds` are `Timing`'s."""
        self.cloud.move_by_time(self.clock, Timing(**seconds))

    def create_stack(self, template: TemplateSource, name: str | None = None, /, **parameters: Any) -> Stack:
        """Creates a stack and waits, however it ends. The template's `SURROUNDINGS` need not be given."""
        return self.start_stack(template, name, **parameters).wait()

    def start_stack(self, template: TemplateSource, name: str | None = None, /, **parameters: Any) -> Stack:
        body = load_template(template)
        return self.cloudformation.new_stack(name).start_create(body, **_surrounded(body, parameters))

    def nested(self, template: TemplateSource, /, **parameters: Any) -> Json:
        """An AWS::CloudFormation::Stack for a parent's `Resources`. Parameters may be intrinsics."""
        body = load_template(template)
        return self.cloudformation.nested.definition(body, _surrounded(body, parameters))

    def send(self, request_type: str, resource_type: str, properties: Json, **details: Any) -> Answer:
        """Sends one event without a template. `details` are those of `request`."""
        return self.deliver(self.request(request_type, resource_type, properties, **details))

    def request(
        self,
        request_type: str,
        resource_type: str,
        properties: Json,
        *,
        physical_id: str = "",
        old: Json | None = None,
        logical_id: str = "Resource",
        stack: Stack | None = None,
        stack_status: str | None = None,
        resource_status: str | None = None,
    ) -> Request:
        """Builds an event, which may be edited before `deliver`, and sets the statuses to fit it."""

        def as_sent(given: Json) -> Json:
            return {"ServiceToken": self.service_token, **stringify(given)}

        stack = stack or self.bare_stack
        in_progress = f"{request_type.upper()}_IN_PROGRESS"
        if stack.status == "CREATE_IN_PROGRESS" and request_type != "Create" and not stack_status:
            stack.enter("CREATE_COMPLETE")
        stack.enter(stack_status or in_progress)
        resource = Resource(stack.id, logical_id, resource_type, as_sent(properties), physical_id=physical_id)
        status = resource_status or in_progress
        stack.show(resource, status)

        def show_outcome(answer: Answer) -> None:
            if stack.shown.get(logical_id) is not while_waiting:
                return  # The stack has moved on to another event.
            resource.physical_id = answer.physical_id
            ending = "COMPLETE" if answer.status == "SUCCESS" else "FAILED"
            stack.show(resource, status.replace("IN_PROGRESS", ending))

        while_waiting = stack.shown[logical_id]
        old = None if old is None else as_sent(old)
        request = self.cloudformation.custom.request(request_type, resource, old)
        request.on_answer = show_outcome
        return request

    def deliver(self, request: Request, payload: Any = None) -> Answer:
        """Invokes the function with the event, or with a payload made from it, and gives the next answer."""
        earlier = len(request.answers)
        self.clock.run(self.cloudformation.custom.deliver(request, self.function, payload))
        assert len(request.answers) > earlier, f"no valid answer came: {self.violations}\n{self.function.log}"
        return request.answers[earlier]

    @property
    def requests(self) -> list[Request]:
        """Every custom resource event so far, with its answers."""
        return self.cloudformation.custom.requests

    def settle(self) -> None:
        """Lets what is still running end: cancelled requests, duplicates and Lambda's retries."""
        self.clock.run_until(lambda: self.function.idle)

    @property
    def violations(self) -> list[str]:
        return self.gateway.violations + self.responses.violations + self.function.violations

    def verify(self) -> None:
        """Fails if any rule was broken on the way, whatever came of it."""
        breaches = [] if self.expect_breaches else [str(breach) for breach in self.cloud.breaches]
        problems = self.violations + breaches
        assert not problems, "\n".join(problems)

    def close(self) -> None:
        self.function.close()
        self.gateway.close()
        self.clock.close()
        self._folder.cleanup()

    def _deploy_provider(self, parameters: Json) -> Stack:
        template = ROOT / "templates/provider.yaml"
        stack = self.create_stack(template, PROVIDER_STACK, **{**PROVIDER_PARAMETERS, **parameters})
        assert stack.status == "CREATE_COMPLETE", stack
        return stack

    def _enforce_role(self) -> None:
        self.gateway.policy = [each["PolicyDocument"] for each in self._provider_property("Role", "Policies")]

    def _provider_property(self, logical_id: str, name: str) -> Any:
        return self.provider.resources[logical_id].properties[name]

    def _receive_answer(self, request: HttpRequest) -> Response:
        return Response(self.responses.receive(request.method, request.target, request.headers, request.body))


def _surrounded(template: Json, parameters: Json) -> Json:
    needed = {name for name, rules in template.get("Parameters", {}).items() if "Default" not in rules}
    return {name: value for name, value in SURROUNDINGS.items() if name in needed} | parameters


def fast_clock_library() -> Path:
    """The one beside the binary, or else the development build's: a sanitized build makes none."""
    for folder in (BOOTSTRAP.parent, ROOT / "build/dev"):
        if (library := folder / "libfastclock.so").exists():
            return library
    raise FileNotFoundError("libfastclock.so is missing: run ./build.sh dev")


def unpack(package: Path, folder: Path) -> Path:
    """Unpacks a layer's bootstrap with the mode that the zip gives it, as Lambda does."""
    with zipfile.ZipFile(package) as layer:
        bootstrap = Path(layer.extract("bootstrap", folder))
        bootstrap.chmod(layer.getinfo("bootstrap").external_attr >> 16 & 0o777)
    return bootstrap
