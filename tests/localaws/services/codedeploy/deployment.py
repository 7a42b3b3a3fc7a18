"""The life of a deployment. Its steps are generators that yield for each poll or beat: whether they moved."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json, clone
from localaws.services.codedeploy import appspec
from localaws.services.codedeploy.group import Group, service_of
from localaws.services.codedeploy.listeners import Listeners
from localaws.services.ecs.resources import Service, TaskSet

if TYPE_CHECKING:
    from localaws.cloud import Cloud

Steps = Iterator[bool]

FINAL = ("Succeeded", "Failed", "Stopped")
LIFECYCLE = (
    "BeforeInstall",
    "Install",
    "AfterInstall",
    "AllowTestTraffic",
    "AfterAllowTestTraffic",
    "BeforeAllowTraffic",
    "AllowTraffic",
    "AfterAllowTraffic",
)
ROLLBACK_EVENTS = {"ALARM_ACTIVE": "DEPLOYMENT_STOP_ON_ALARM", "MANUAL_STOP": "DEPLOYMENT_STOP_ON_REQUEST"}
INSTALL_MINUTES = HOOK_MINUTES = 60


class Ended(Exception):
    """Ends a deployment short of success."""

    def __init__(self, code: str, message: str, status: str = "Failed") -> None:
        super().__init__(message)
        self.error = {"code": code, "message": message}
        self.status = status


def _elb_error(text: str) -> Ended:
    return Ended(
        "ELASTIC_LOAD_BALANCING_INVALID", f"The ELB could not be updated due to the following error: {text}"
    )


def traffic_steps(config: Json) -> list[tuple[int, int]]:
    """Each percentage short of 100, and the minutes for which it is held."""
    routing = config.get("trafficRoutingConfig", {})
    if canary := routing.get("timeBasedCanary"):
        return [(canary["canaryPercentage"], canary["canaryInterval"])]
    if linear := routing.get("timeBasedLinear"):
        step = linear["linearPercentage"]
        return [(percent, linear["linearInterval"]) for percent in range(step, 100, step)]
    return []


class Deployment:
    def __init__(self, cloud: Cloud, group: Group, request: Json) -> None:
        self.cloud = cloud
        self.id = f"d-{cloud.new_id(9).upper()}"
        self.group = group
        self.request = request
        overrides = api.pick(request, ("deploymentConfigName", "autoRollbackConfiguration"))
        self.settings: Json = clone(group.settings) | overrides
        self.listeners = Listeners(cloud, self.settings)
        self.status = "Created"
        self.times = {"createTime": cloud.now()}
        self.error: Json | None = None
        self.events: dict[str, Json] = {name: {"status": "Pending"} for name in LIFECYCLE}
        self.blue: TaskSet | None = None
        self.green: TaskSet | None = None
        self.green_percent = 0
        self.shifts: list[tuple[float, int]] = []  # when production traffic moved, and to what green_percent
        self.waiting_for: str | None = None  # READY_WAIT or TERMINATION_WAIT, until ContinueDeployment
        self.deadline: float | None = None
        self.termination_wait_started = False
        self.stop_request: Json | None = None
        self.rollback_info: Json | None = None
        self.rolls_back: Deployment | None = None
        self.unlisted_polls = cloud.switches.deployment_listing_lag
        self._steps = self._run()

    @property
    def is_active(self) -> bool:
        return self.status not in FINAL

    @property
    def shifted_at(self) -> float | None:
        """When all production traffic reached the new tasks."""
        return next((time for time, percent in self.shifts if percent == 100), None)

    def tick(self) -> bool:
        try:
            self._check_interruptions()
            return next(self._steps)
        except StopIteration:
            self._end("Succeeded")
        except Ended as ended:
            self._fail(ended)
        except AwsError as error:
            self._fail(_elb_error(error.message))
        return True

    def _check_interruptions(self) -> None:
        if self.stop_request is not None:
            raise Ended("MANUAL_STOP", "The deployment was stopped by a user.", "Stopped")
        if self.status == "Created" and self.group not in self.cloud.codedeploy.groups.values():
            raise Ended("DEPLOYMENT_GROUP_MISSING", "The deployment group was deleted.")
        if self.blue and self.blue.service.status != "ACTIVE":
            raise Ended("INVALID_ECS_SERVICE", "The ECS service is not active.")
        alarms = self.request.get("overrideAlarmConfiguration") or self.settings.get("alarmConfiguration", {})
        watched = [each["name"] for each in alarms["alarms"]] if alarms.get("enabled") else []
        if firing := [f"<{name}>" for name in watched if name in self.cloud.codedeploy.firing_alarms]:
            message = (
                "One or more alarms have been activated according to the Amazon CloudWatch metrics you "
                "selected, and the affected deployments have been stopped. "
                f"Activated alarms: {', '.join(firing)}"
            )
            raise Ended("ALARM_ACTIVE", message, "Stopped")

    def _end(self, status: str) -> None:
        self.status, self.waiting_for, self.deadline = status, None, None
        self.times["completeTime"] = self.cloud.now()
        for event in self.events.values():
            if event["status"] == "InProgress":
                event["endTime"] = self.cloud.now()
            event["status"] = {"Pending": "Skipped", "InProgress": "Failed"}.get(
                event["status"], event["status"]
            )

    def _fail(self, ended: Ended) -> None:
        self._end(ended.status)
        self.error = ended.error
        config = self.settings.get("autoRollbackConfiguration", {})
        event = ROLLBACK_EVENTS.get(ended.error["code"], "DEPLOYMENT_FAILURE")
        configured = config.get("enabled") and event in config["events"]
        if not self.rolls_back and (self.stop_request or {}).get("autoRollbackEnabled", configured):
            self.cloud.codedeploy.roll_back(self)

    def _start(self) -> None:
        self.status = "InProgress"
        self.times["startTime"] = self.cloud.now()

    def _run(self) -> Steps:
        self._start()
        spec, service = self._read_appspec(), self._service()
        self.blue = blue = service.primary
        live, idle = self._checked_pair(service)
        plan = traffic_steps(self.cloud.codedeploy.config(self.settings["deploymentConfigName"]))
        yield from self._hook(spec, "BeforeInstall")
        green = self._create_green(spec, blue, idle)
        yield from self._event("Install", self._install(green, live, idle, gradual=bool(plan)))
        yield from self._hook(spec, "AfterInstall")
        yield from self._event("AllowTestTraffic", self._allow_test_traffic(live, idle))
        yield from self._hook(spec, "AfterAllowTestTraffic")
        yield from self._await_approval()
        yield from self._hook(spec, "BeforeAllowTraffic")
        yield from self._event("AllowTraffic", self._allow_traffic(live, idle, plan))
        self.cloud.ecs.promote(green)
        yield from self._hook(spec, "AfterAllowTraffic")
        yield from self._await_termination()
        self.cloud.ecs.remove_task_set(blue)

    def _read_appspec(self) -> appspec.AppSpec:
        try:
            return appspec.parse(self.request["revision"]["appSpecContent"]["content"])
        except appspec.InvalidAppSpec as error:
            raise Ended("INVALID_REVISION", f"The AppSpec file is not valid: {error}") from error

    def _service(self) -> Service:
        service = self.cloud.ecs.find_service(*service_of(self.settings))
        if not service or service.controller != "CODE_DEPLOY":
            raise Ended(
                "INVALID_ECS_SERVICE", "The ECS service is missing, or its controller is not CODE_DEPLOY."
            )
        return service

    def _checked_pair(self, service: Service) -> tuple[str, str]:
        live = service.primary.target_groups[0]
        idle = self.listeners.other(live)
        if not idle:
            raise Ended(
                "ELASTIC_LOAD_BALANCING_INVALID",
                "A deployment group associated with an application that uses the ECS compute platform must "
                "contain a valid pair of target groups that identify a load balancer.",
            )
        if objection := self.listeners.objection(live, idle, idle_has_task_set=len(service.task_sets) > 1):
            raise _elb_error(objection)
        return live, idle

    def _event(self, name: str, steps: Steps) -> Steps:
        self.events[name] = {"status": "InProgress", "startTime": self.cloud.now()}
        yield from steps
        self.events[name] |= {"status": "Succeeded", "endTime": self.cloud.now()}

    def _wait(self, minutes: int, done: Callable[[], bool] = lambda: False) -> Generator[bool, None, bool]:
        """Lasts at least one poll, and returns whether `done` came before the time ran out."""
        self.deadline = deadline = self.cloud.now() + 60 * minutes
        yield True
        while not done() and self.cloud.now() < deadline:
            yield False
        self.deadline = None
        return done()

    def _hook(self, spec: appspec.AppSpec, name: str) -> Steps:
        return self._event(name, self._invoke(name, spec.hooks[name]) if name in spec.hooks else iter(()))

    def _invoke(self, event: str, function: str) -> Steps:
        model, name = self.cloud.codedeploy, function.rpartition(":function:")[2]
        if not (yield from self._wait(HOOK_MINUTES, lambda: not {function, name} & model.silent_hooks)):
            raise Ended(
                "HOOK_EXECUTION_FAILURE",
                "The deployment timed out while waiting for a status callback. CodeDeploy expects a "
                "status callback within one hour after a deployment hook is invoked.",
            )
        if {function, name} & model.failing_hooks:
            self.events[event]["diagnostics"] = {"errorCode": "ScriptFailed", "scriptName": function}
            message = (
                "The deployment failed because one or more of the lifecycle event validation "
                "functions failed."
            )
            raise Ended("HOOK_EXECUTION_FAILURE", message)

    def _create_green(self, spec: appspec.AppSpec, blue: TaskSet, idle: str) -> TaskSet:
        ecs = self.cloud.ecs
        # No source says what becomes of a set left by a failure without rollback. It would share traffic.
        for abandoned in [each for each in blue.service.task_sets if each is not blue]:
            ecs.remove_task_set(abandoned)
        settings = blue.settings | {"platformVersion": None} | spec.settings
        settings["loadBalancers"] = [{"targetGroupArn": idle, **spec.container}]
        if spec.settings.get("capacityProviderStrategy"):
            settings["launchType"] = None
        try:
            self.green = ecs.add_task_set(
                blue.service, ecs.definition(spec.task_definition), settings, self.id
            )
        except AwsError as error:
            self.events["Install"]["status"] = "Failed"
            raise Ended(
                "ECS_UPDATE_ERROR",
                f"The ECS service cannot be updated due to an unexpected error: {error.message} "
                f"(Service: AmazonECS; Status Code: 400; Error Code: {error.code}; "
                f"Request ID: {self.cloud.new_id(32)}; Proxy: null). Check your ECS service status.",
            ) from error
        return self.green

    def _install(self, green: TaskSet, live: str, idle: str, *, gradual: bool) -> Steps:
        # Only a gradual shift attaches green early. All at once, an unattached green is never health-checked.
        if gradual:
            self.listeners.shift_production(live, idle, 0)
        if not (yield from self._wait(INSTALL_MINUTES, lambda: green.is_steady)):
            raise Ended(
                "TIMEOUT",
                "The deployment timed out while waiting for the replacement task set to become healthy. "
                f"This time out period is {INSTALL_MINUTES} minutes.",
            )

    def _allow_test_traffic(self, live: str, idle: str) -> Steps:
        self.listeners.shift_test(live, idle)
        yield from ()

    def _await_approval(self) -> Steps:
        option = self.settings["blueGreenDeploymentConfiguration"]["deploymentReadyOption"]
        if option["actionOnTimeout"] == "CONTINUE_DEPLOYMENT":
            return
        self.status, self.waiting_for = "Ready", "READY_WAIT"
        if not (yield from self._wait(option["waitTimeInMinutes"], lambda: self.waiting_for is None)):
            message = "The deployment timed out while waiting for a notification to continue."
            raise Ended(
                "TIMEOUT",
                f"{message} This time out period is {option['waitTimeInMinutes']} minutes.",
                "Stopped",
            )
        self.status = "InProgress"

    def _allow_traffic(self, live: str, idle: str, plan: list[tuple[int, int]]) -> Steps:
        """The poll after the last step shows all the traffic on green while blue is still PRIMARY."""
        for percent, minutes in [*plan, (100, 0)]:
            self.listeners.shift_production(live, idle, percent)
            self._note_shift(percent)
            yield from self._wait(minutes)

    def _note_shift(self, percent: int) -> None:
        if percent != self.green_percent:
            self.shifts.append((self.cloud.now(), percent))
        self.green_percent = percent

    def _await_termination(self) -> Steps:
        option = self.settings["blueGreenDeploymentConfiguration"][
            "terminateBlueInstancesOnDeploymentSuccess"
        ]
        self.termination_wait_started, self.waiting_for = True, "TERMINATION_WAIT"
        yield from self._wait(option["terminationWaitTimeInMinutes"], lambda: self.waiting_for is None)

    def undo(self) -> Steps:
        """Send traffic back to blue, and a poll later delete green."""
        blue, green = self.blue, self.green
        if not blue or not green or not {blue, green} <= set(blue.service.task_sets):
            return
        live, idle = blue.target_groups[0], green.target_groups[0]
        self.listeners.shift_test(idle, live)
        self.listeners.shift_production(idle, live, 100)
        if self.cloud.switches.rollback_drops_authentication:
            self.listeners.drop_authentication()
        self._note_shift(0)
        yield True
        if blue.service.status == "ACTIVE":
            self.cloud.ecs.promote(blue)
            self.cloud.ecs.remove_task_set(green)


class Rollback(Deployment):
    """CodeDeploy's own deployment that takes another one back. Its replacement task set is the old blue."""

    def __init__(self, original: Deployment, revision: Json | None) -> None:
        request = {"revision": revision, "deploymentConfigName": "CodeDeployDefault.ECSAllAtOnce"}
        super().__init__(original.cloud, original.group, clone(request))
        self.settings.pop("alarmConfiguration", None)
        self.rolls_back = self._original = original
        self.blue, self.green = original.green, original.blue
        self.rollback_info = {
            "rollbackTriggeringDeploymentId": original.id,
            "rollbackMessage": f"Deployment {self.id} is triggered to roll back deployment {original.id}.",
        }
        original.rollback_info = {
            "rollbackDeploymentId": self.id,
            "rollbackMessage": f"Deployment {original.id} terminated. Automatic rollback is triggered with a "
            f"DeploymentId {self.id}.",
        }

    def _run(self) -> Steps:
        self._start()
        self.green_percent = 100
        yield from self._event("AllowTraffic", self._original.undo())
