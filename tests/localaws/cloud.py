"""One account in one region: the service models, and the polls or the time that move them."""

import hashlib
import itertools
import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from botocore import xform_name

from localaws.clock import Clock
from localaws.errors import BadRequest
from localaws.past import Past
from localaws.services import api
from localaws.services.api import Json, clone
from localaws.services.autoscaling import AutoScaling
from localaws.services.codedeploy.model import CodeDeploy
from localaws.services.ecs.model import Ecs
from localaws.services.elbv2.model import Elbv2
from localaws.services.sns import Sns
from localaws.services.traffic_watch import Breach, TrafficWatch
from localaws.services.validation import validate
from localaws.switches import USUAL, Switches
from localaws.timing import INSTANT, Beat, Timing

GENERATED_ID = re.compile(r"/[0-9a-f]{16}\b")
REQUEST_HASH = re.compile(r'(?<="cfn-bluegreen:created-by": ")[0-9a-f]+')
LONG_SILENCE_SECONDS = 60
MAX_POLLS_TO_SETTLE = 1000


class Cloud:
    """Hold `lock` to touch a model directly while a gateway is serving; the methods here take it."""

    def __init__(
        self,
        now: Callable[[], float],
        switches: Switches = USUAL,
        region: str = "us-east-1",
        account: str = "111122223333",
    ) -> None:
        self.now = now
        self.switches = switches
        self.region = region
        self.account = account
        self.partition = api.partition_of(region)
        self.lock = threading.RLock()
        self.actor = "user"
        self.breaches: list[Breach] = []
        self.timing = INSTANT
        self._beat: Beat | None = None
        self._serial = itertools.count(1)
        self._reads_this_round: set[str] = set()
        self._last_tick = now()

        self.past = Past(self)
        self.watch = TrafficWatch(self)
        self.elbv2 = Elbv2(self)
        self.ecs = Ecs(self)
        self.codedeploy = CodeDeploy(self)
        self.autoscaling = AutoScaling(self)
        self.sns = Sns()
        # In the order in which one poll moves them, so that each sees what the one before it did.
        self.models: dict[str, Any] = {
            "autoscaling": self.autoscaling,
            "elbv2": self.elbv2,
            "ecs": self.ecs,
            "codedeploy": self.codedeploy,
            "sns": self.sns,
        }

    def register(self, service: str, model: object) -> None:
        """Serve one more of botocore's services.

        The model has a method for each operation, such as `describe_stacks(request: Json) -> Json`, which
        runs under the lock and so must not block. Timestamps are epoch seconds, blobs are bytes, and lists
        are whole: the gateway pages them. `tick() -> bool`, `snapshot()`, `leftovers()` and, for stale
        reads, `picture()` are optional.
        """
        self.models[service] = model

    def call(self, service: str, operation: str, /, **params: Any) -> Json:
        """Call an operation in process, with botocore's names. No policy applies and no time passes."""
        validate(api.operation(service, operation), params)
        with self.lock:
            reply: Json = clone(self.perform(service, operation, params))
        return reply

    def perform(self, service: str, operation: str, params: Json) -> Json:
        """Run a valid request. The reply shares the model's state, so use it before releasing the lock."""
        method = getattr(self.models[service], xform_name(operation), None)
        if method is None:
            raise BadRequest("InvalidAction", f"The local AWS has no model of {service} {operation}")
        if api.is_read(operation):
            return method(clone(params)) or {}
        with self.past.changing(service):
            return method(clone(params)) or {}

    @contextmanager
    def changing(self, service: str) -> Iterator[None]:
        """Take the lock to edit a model directly, as one change that a stale read can miss."""
        with self.lock, self.past.changing(service):
            yield

    @contextmanager
    def acting_as(self, actor: str) -> Iterator[None]:
        """Take the lock, and name who makes the writes, for `breaches`."""
        with self.lock:
            earlier, self.actor = self.actor, actor
            try:
                yield
            finally:
                self.actor = earlier

    def arn(self, service: str, resource: str) -> str:
        return f"arn:{self.partition}:{service}:{self.region}:{self.account}:{resource}"

    def new_id(self, digits: int = 16) -> str:
        """Hex digits that look random and are the same in every run."""
        return hashlib.sha256(str(next(self._serial)).encode()).hexdigest()[:digits]

    @property
    def moves_by_time(self) -> bool:
        return self._beat is not None

    def move_by_time(self, clock: Clock, timing: Timing) -> None:
        """From now on polls move nothing, and what begins takes as long as `timing` says."""
        with self.lock:
            self.timing = timing
            self.ecs.scheduler.deactivation_seconds = timing.task_stop
            self._beat = self._beat or Beat(clock, self.tick)

    def tick(self) -> bool:
        """Advance everything by one poll or beat, and say whether anything is still moving."""
        with self.changing("ecs"):  # The models that move share one picture.
            self._reads_this_round.clear()
            self._last_tick = self.now()
            moved = False
            for service, model in self.models.items():
                if hasattr(model, "tick"):
                    with self.acting_as(service):
                        moved |= bool(model.tick())
            return moved

    def note_poll(self, read: str) -> None:
        """A client reads several things in each round of polling, so a round ends when a read repeats."""
        if self.moves_by_time:
            return
        with self.lock:
            if read in self._reads_this_round or self.now() - self._last_tick > LONG_SILENCE_SECONDS:
                self.tick()
            self._reads_this_round.add(read)

    def settle(self, advance: Callable[[float], object] | None = None) -> None:
        """Tick until nothing moves. Given a clock's `advance`, also sit out every deployment's waits."""
        with self.lock:
            self.elbv2.made_at.clear()  # In a settled account, no listener or rule is too new to be found.
        for _ in range(MAX_POLLS_TO_SETTLE):
            if self._beat:
                self._beat.run_until_still()
            with self.lock:
                if not self._beat and self.tick():
                    continue
                deadlines = (self.codedeploy.next_deadline(), self.ecs.next_deadline())
                deadline = min((each for each in deadlines if each is not None), default=None)
            if advance is None or deadline is None:
                return
            advance(max(deadline - self.now(), 0) + 0.001)
        raise AssertionError(f"The cloud is still moving after {MAX_POLLS_TO_SETTLE} polls")

    def snapshot(self) -> Json:
        """What exists now, without history or generated ids, so that two runs can be compared."""
        with self.lock:
            state = {name: m.snapshot() for name, m in self.models.items() if hasattr(m, "snapshot")}
            comparable: Json = json.loads(GENERATED_ID.sub("", REQUEST_HASH.sub("", json.dumps(state))))
        return comparable

    def leftovers(self) -> list[str]:
        """Every resource that exists, except task definitions, which stacks retain on purpose."""
        with self.lock:
            return [item for m in self.models.values() if hasattr(m, "leftovers") for item in m.leftovers()]

    def start_deployment(self, application: str, group: str, task_definition: str, **request: Any) -> str:
        """Deploy as a pipeline does, and return the id. `request` adds to CreateDeployment's members."""
        with self.acting_as("pipeline"):
            revision = self.codedeploy.revision_for(application, group, task_definition)
            request = {"applicationName": application, "deploymentGroupName": group, **request}
            return str(
                self.call("codedeploy", "CreateDeployment", revision=revision, **request)["deploymentId"]
            )

    def traffic(self, listener_or_rule_arn: str) -> dict[str, float]:
        """The percentage of traffic by target group name, for the groups that get any."""
        with self.lock:
            shares = self.elbv2.route(listener_or_rule_arn).shares()
            return {self.elbv2.target_groups[arn].name: share for arn, share in shares.items()}

    def serving(self, listener_or_rule_arn: str) -> set[str]:
        """The `family:revision` of each running task that gets traffic. Empty means 503."""
        with self.lock:
            shares = self.elbv2.route(listener_or_rule_arn).shares()
            return {task.definition.name for arn in shares for task in self.ecs.tasks_behind(arn)}
