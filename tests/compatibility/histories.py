"""Short histories that leave every kind of id, tag and marker behind."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from compatibility.cases.capacity import SURGING
from compatibility.cases.deployment import NEXT, RELEASE
from compatibility.names import routes
from compatibility.stage import Stage
from compatibility.summary import tags_by_resource
from contract.scenarios import ADOPT
from contract.subject import Inapplicable, Subject
from contract.subjects import ASSOCIATION, GROUP, INITIAL_VALUE, LISTENER, REGISTRATION, RULE
from e2e.registration_site import LambdaInvocation
from localaws.account import LocalAws
from localaws.stack.template import Json

OWNED = (GROUP, LISTENER, RULE)
STRANGER = "10.0.0.9"
"""A target that is registered before any resource is."""
MANY_TARGETS = {"Targets": [{"Id": f"10.0.0.{number}"} for number in range(1, 41)]}
DESCRIBED = NEXT | {"Description": "Faster checkout"}
EVERY_SETTING = NEXT | {
    "PlatformVersion": "1.4.0",
    "CapacityProviderStrategy": [{"CapacityProvider": "FARGATE", "Weight": 1}],
    "ForceToken": "again",
    "Description": "long " * 50,
}


@dataclass(frozen=True)
class History:
    subject: Subject
    script: Callable[[Stage], None]
    parameters: Json = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.subject.name}/{self.script.__name__}"

    def run(self, aws: LocalAws) -> Json:
        """Gives what a fixture holds."""
        stage = Stage(aws, self.subject, **self.parameters)
        self.script(stage)
        stored = {
            "PhysicalResourceId": stage.id,
            "Tags": tags_by_resource(stage.cloud),
            "AnchorConditions": _anchor_conditions(stage),
            "Markers": [call.params["description"] for call in stage.gateway.calls("CreateDeployment")],
            "Loans": _loans(stage),
        }
        return dict(stage.names.hide({name: value for name, value in stored.items() if value}))


def add_unowned(stage: Stage) -> None:
    assert not isinstance(stage.subject.adoptable, Inapplicable)
    stage.subject.adoptable(stage.site)


def deploy_a_hooked_release(stage: Stage) -> None:
    """As a pipeline: the next marker names this deployment, and a rollback restores its hook."""
    definition = stage.site.foundation.ref("TaskDefinition")
    revision = stage.cloud.codedeploy.revision_for("shop", "web", definition, {"AfterInstall": "smoke-test"})
    with stage.cloud.acting_as("pipeline"):
        stage.cloud.call(
            "codedeploy",
            "CreateDeployment",
            applicationName="shop",
            deploymentGroupName="web",
            revision=revision,
        )
    stage.sit_out()


def created(stage: Stage) -> None:
    stage.succeed(stage.create())


def created_without_a_name(stage: Stage) -> None:
    stage.succeed(stage.create({"DeploymentGroupName": None}))


def refused(stage: Stage) -> None:
    assert stage.send(stage.create({"Priority": "first"})).status == "FAILED"


def failed(stage: Stage) -> None:
    stage.gateway.inject("after", "CreateRule", run=lambda _: stage.gateway.inject("deny", always=True))
    assert stage.send(stage.create()).status == "FAILED"


def adopted(stage: Stage) -> None:
    add_unowned(stage)
    stage.succeed(stage.create(ADOPT))


def adopted_and_kept(stage: Stage) -> None:
    adopted(stage)
    stage.succeed(stage.update({}))


def adopted_twice(stage: Stage) -> None:
    add_unowned(stage)
    stage.succeed(stage.create(ADOPT, logical_id="Earlier"))
    stage.succeed(stage.create(ADOPT))


def joined_another(stage: Stage) -> None:
    stage.succeed(stage.create(logical_id="Earlier"))
    stage.succeed(stage.create())


def registered_many(stage: Stage) -> None:
    stage.succeed(stage.create(MANY_TARGETS))


def registered_from_terraform(stage: Stage) -> None:
    assert not LambdaInvocation(stage.aws, "shop").apply(stage.site.properties()).failed


def deployed_on_create(stage: Stage) -> None:
    stage.succeed(stage.create(EVERY_SETTING | {"DeployOnCreate": True}))


def released_and_restored(stage: Stage) -> None:
    deploy_a_hooked_release(stage)
    stage.succeed(stage.create())
    stage.succeed(stage.update(DESCRIBED))
    stage.sit_out()
    stage.succeed(stage.rollback())


def replaced_long_names(stage: Stage) -> None:
    container = {"name": "c" * 40, "image": "web:1", "memory": 256, "portMappings": [{"containerPort": 80}]}
    definition = {"family": "f" * 80, "networkMode": "awsvpc", "containerDefinitions": [container]}
    stage.site.call("ecs", "RegisterTaskDefinition", **definition)
    long_names = {"TaskDefinition": "f" * 80 + ":1", "ContainerName": "c" * 40, "DeployOnCreate": True}
    stage.succeed(stage.create(long_names))
    stage.sit_out()
    stage.succeed(stage.update(NEXT))


def borrowed(stage: Stage) -> None:
    stage.resize(3)
    stage.sit_out()
    stage.succeed(stage.create())
    stage.succeed(stage.update(NEXT))


def _anchor_conditions(stage: Stage) -> list[Json]:
    for name, route in routes(stage.cloud):
        if "cfn-bluegreen:anchor" in tags_by_resource(stage.cloud).get(name, {}):
            (rule,) = stage.cloud.call("elbv2", "DescribeRules", RuleArns=[route.arn])["Rules"]
            return list(rule["Conditions"])
    return []


def _loans(stage: Stage) -> list[Json]:
    """Each form that the tag took, since none is left at the end."""
    loans: list[Json] = []
    for call in stage.gateway.calls("CreateOrUpdateTags"):
        (tag,) = call.params["Tags"]
        since, rest = tag["Value"].split(" ", 1)
        assert 0 <= call.time - int(since) < 3600, f"{since} is not a recent time in seconds"
        loan = {"Key": tag["Key"], "Value": "${since} " + re.sub(r"i-\w+", "${instance}", rest)}
        if loan not in loans:
            loans.append(loan)
    return loans


HISTORIES = [
    *(
        History(each, script)
        for each in OWNED
        for script in (created, adopted, adopted_and_kept, adopted_twice)
    ),
    History(GROUP, created_without_a_name),
    History(RULE, refused),
    History(RULE, failed),
    History(ASSOCIATION, created),
    History(ASSOCIATION, joined_another),
    History(REGISTRATION, registered_many),
    History(REGISTRATION, registered_from_terraform),
    History(INITIAL_VALUE, created),
    History(RELEASE, deployed_on_create),
    History(RELEASE, released_and_restored),
    History(RELEASE, replaced_long_names),
    History(SURGING, borrowed, {"LaunchType": "EC2"}),
]
