"""CloudFormation itself: the stacks, the handlers of their types, and the habits that a test can vary."""

from collections.abc import Callable
from dataclasses import dataclass

from localaws.clock import Clock, Process
from localaws.cloud import Cloud
from localaws.stack.custom import CustomResources
from localaws.stack.native import codedeploy, ecs, elbv2
from localaws.stack.native.autoscaling import AutoScalingGroup
from localaws.stack.native.inert import Inert
from localaws.stack.nested import NestedStacks
from localaws.stack.options import Options
from localaws.stack.reads import StackReads
from localaws.stack.record import StackEvent
from localaws.stack.resource import STACK_TYPE, Handler, Resource, ResourceFailed
from localaws.stack.responses import ResponseBucket
from localaws.stack.stack import Stack
from localaws.stack.walk import Order


@dataclass
class PlannedFailure:
    logical_id: str
    verb: str | None
    delay: float
    times: int


class CloudFormation(StackReads):
    def __init__(self, cloud: Cloud, clock: Clock, bucket: ResponseBucket) -> None:
        self.cloud = cloud
        self.clock = clock
        self.stacks: list[Stack] = []
        super().__init__(self.stacks)
        self.options = Options()
        """What new stacks start with. A stack's own `options` can be changed between operations."""
        self.order: Order = "template"
        self.parallel = False
        """Whether independent resources overlap, as on AWS. One at a time, runs are repeatable."""
        self.on_event: Callable[[StackEvent], object] = lambda _: None
        self.custom = CustomResources(clock, bucket)
        self.nested = NestedStacks(self)
        self.services = ecs.Service(cloud)
        self._inert = Inert(cloud)
        self.handlers: dict[str, Handler] = {
            STACK_TYPE: self.nested,
            "AWS::AutoScaling::AutoScalingGroup": AutoScalingGroup(cloud, self._find_resource),
            "AWS::CodeDeploy::Application": codedeploy.Application(cloud),
            "AWS::CodeDeploy::DeploymentConfig": codedeploy.DeploymentConfig(cloud),
            "AWS::CodeDeploy::DeploymentGroup": codedeploy.DeploymentGroup(cloud),
            "AWS::ECS::CapacityProvider": ecs.CapacityProvider(cloud),
            "AWS::ECS::Cluster": ecs.Cluster(cloud),
            "AWS::ECS::Service": self.services,
            "AWS::ECS::TaskDefinition": ecs.TaskDefinition(cloud),
            "AWS::ElasticLoadBalancingV2::Listener": elbv2.Listener(cloud),
            "AWS::ElasticLoadBalancingV2::ListenerRule": elbv2.ListenerRule(cloud),
            "AWS::ElasticLoadBalancingV2::LoadBalancer": elbv2.LoadBalancer(cloud),
            "AWS::ElasticLoadBalancingV2::TargetGroup": elbv2.TargetGroup(cloud),
        }
        self._failures: list[PlannedFailure] = []
        self._fail_after: set[str] = set()
        self._late_starts: dict[str, float] = {}
        self._delays: dict[str, list[float]] = {}

    def new_stack(self, name: str | None = None, parent: Stack | None = None) -> Stack:
        """A stack that is yet to be created. Unnamed ones are app, app2, app3 and so on."""
        taken = {stack.name for stack in self.stacks if stack.status != "DELETE_COMPLETE"}
        free = (each for each in ("app", *(f"app{n}" for n in range(2, len(taken) + 2))) if each not in taken)
        self.stacks.append(Stack(self, name or next(free), parent))
        return self.stacks[-1]

    def stack(self, stack_id: str) -> Stack:
        return next(stack for stack in self.stacks if stack.id == stack_id)

    def fail(self, logical_id: str, *, on: str | None = None, after: float = 0, times: int = 1) -> None:
        """Fails the resource's next operation, or its next "Create", "Update" or "Delete", unperformed."""
        self._failures.append(PlannedFailure(logical_id, on and on.upper(), after, times))

    def fail_after(self, logical_id: str) -> None:
        """Acts once as if a later resource failed, as soon as this one is done or found unchanged."""
        self._fail_after.add(logical_id)

    def delay(self, logical_id: str, *seconds: float) -> None:
        """Holds up the resource's next operations before they are sent, each by its own time."""
        self._delays[logical_id] = list(seconds)

    def start_late(self, logical_id: str, seconds: float) -> None:
        """Holds up the resource's next Create or Update before even its status changes."""
        self._late_starts[logical_id] = seconds

    def await_start(self, logical_id: str) -> Process:
        if seconds := self._late_starts.pop(logical_id, 0):
            yield from self.clock.sleep(seconds)

    def handler(self, resource: Resource) -> Handler:
        return self.custom if resource.is_custom else self.handlers.get(resource.type, self._inert)

    def injected_failure(self, logical_id: str, verb: str) -> Process:
        if delays := self._delays.get(logical_id):
            yield from self.clock.sleep(delays.pop(0))
        for failure in self._failures:
            if failure.times and failure.logical_id == logical_id and failure.verb in (None, verb):
                failure.times -= 1
                yield from self.clock.sleep(failure.delay)
                raise ResourceFailed("The test made this resource fail.")

    def fails_after(self, logical_id: str) -> bool:
        planned = logical_id in self._fail_after
        self._fail_after.discard(logical_id)
        return planned

    def _find_resource(self, physical_id: str) -> Resource | None:
        resources = (resource for stack in self.stacks for resource in stack.resources.values())
        return next((resource for resource in resources if resource.physical_id == physical_id), None)
