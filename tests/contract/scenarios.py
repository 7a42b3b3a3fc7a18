"""The stack operations that the fault sweep disturbs."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from contract.site import LOGICAL_ID, Site
from contract.subject import Action, Inapplicable, Subject
from contract.subjects import ASSOCIATION, DEPLOYMENT, GROUP, REGISTRATION, SERVICE, SUBJECTS
from localaws.stack.template import Json

ADOPT = {"AdoptExisting": True}
SURGE = {"Capacity": {"SurgeAutoScalingGroupName": "instances"}}
FUNCTION = "arn:aws:lambda:us-east-1:111122223333:function:"


@dataclass(frozen=True)
class Scenario:
    subject: Subject
    title: str
    arrange: Action
    start: Action
    """Begins the operation whose calls are disturbed."""
    ends_in: str
    """The stack's status without a fault. If that is an update's rollback, only the rollback is disturbed."""
    parameters: Json = field(default_factory=dict)
    """Of the foundation."""
    function_timeout: int | None = None
    only_lags: bool = False
    """Its calls are those of other scenarios, which try the other faults."""

    @property
    def name(self) -> str:
        return f"{self.subject.name}-{self.title}"


def in_order(*actions: Action) -> Action:
    return lambda site: [action(site) for action in actions]


def creation(subject: Subject, title: str, edit: Json) -> Scenario:
    return Scenario(subject, title, lambda site: None, lambda site: site.start(edit), "CREATE_COMPLETE")


def update(subject: Subject, title: str, edit: Json) -> Scenario:
    return Scenario(subject, title, Site.apply, lambda site: site.start(edit), "UPDATE_COMPLETE")


def deletion(subject: Subject, title: str, arrange: Action) -> Scenario:
    return Scenario(subject, title, arrange, lambda site: site.stack.start_delete(), "DELETE_COMPLETE")


def rollback(subject: Subject, title: str, edit: Json) -> Scenario:
    """The Update succeeds undisturbed, and then a later resource fails."""

    def start(site: Site) -> None:
        site.aws.cloudformation.fail_after(LOGICAL_ID)
        site.start(edit)

    return Scenario(subject, title, Site.apply, start, "UPDATE_ROLLBACK_COMPLETE")


def undone_creation(subject: Subject) -> Scenario:
    """The Create succeeds, a later resource fails, and the Delete follows at once."""
    return replace(
        creation(subject, "undo-create", {}),
        arrange=lambda site: site.aws.cloudformation.fail_after(LOGICAL_ID),
        ends_in="ROLLBACK_COMPLETE",
        only_lags=True,
    )


def renaming(subject: Subject, edit: Json) -> Scenario:
    return replace(
        update(subject, "rename", edit),
        start=lambda site: site.stack.start_update(site.template(Renamed=edit)),
    )


def of_every_type(subject: Subject) -> Iterator[Scenario]:
    yield creation(subject, "create", {})
    yield update(subject, "update", subject.change)
    yield rollback(subject, "rollback", subject.change)
    yield undone_creation(subject)
    yield deletion(subject, "delete", Site.apply)
    if not isinstance(subject.replacement, Inapplicable):
        yield update(subject, "replace", subject.replacement)
    if subject.has("shared"):
        yield renaming(subject, {})
    if not isinstance(add_adoptable := subject.adoptable, Inapplicable):
        yield replace(creation(subject, "adopt", ADOPT), arrange=add_adoptable)
        yield deletion(subject, "release", in_order(add_adoptable, lambda site: site.apply(ADOPT)))
        yield renaming(subject, ADOPT)


def of_deployments() -> Iterator[Scenario]:
    release = DEPLOYMENT.change
    yield creation(DEPLOYMENT, "deploy-on-create", release | {"DeployOnCreate": True})
    yield replace(update(DEPLOYMENT, "hand-over", release | {"WaitFor": "Succeeded"}), function_timeout=200)
    # With the old tasks gone, stopping the deployment no longer brings them back.
    yield rollback(DEPLOYMENT, "restore", release | {"WaitFor": "Succeeded"})

    on_ec2 = replace(
        DEPLOYMENT,
        properties=DEPLOYMENT.properties | SURGE,
        prepare=lambda site: site.add_group(termination_wait=1),
    )
    yield replace(
        update(on_ec2, "surge", release),
        # One deployment first, so that the listener has the shape in which CodeDeploy leaves it.
        arrange=in_order(Site.apply, lambda site: site.apply({"ForceToken": "first"})),
        parameters={"LaunchType": "EC2"},
    )


def of_services() -> Iterator[Scenario]:
    release = SERVICE.change | {"TaskDefinition": "$NextTaskDefinition", "EnableExecuteCommand": True}
    # After one deployment, the listener has the shape in which CodeDeploy leaves it.
    deployed = in_order(Site.apply, Site.swap)
    yield replace(update(SERVICE, "deploy", release), arrange=deployed)
    awaited = {"Deployment": {"ApplicationName": "shop", "WaitFor": "Succeeded"}}
    yield replace(rollback(SERVICE, "restore", release | awaited), arrange=deployed)
    assert not isinstance(SERVICE.replacement, Inapplicable)
    yield replace(
        update(SERVICE, "replace-and-delete", SERVICE.replacement),
        arrange=in_order(Site.apply, Site.send_traffic_elsewhere),
    )


def of_special_cases() -> Iterator[Scenario]:
    yield creation(GROUP, "derived-name", {"DeploymentGroupName": None})
    yield deletion(GROUP, "delete-while-shifting", in_order(Site.apply, Site.start_canary))
    yield update(ASSOCIATION, "move", {"ListenerArns": ["$Test", "$Closed"], "Priority": 200})
    functions = {"TargetGroupArn": "$Functions", "Targets": [{"Id": FUNCTION + "old"}]}
    yield update(
        replace(REGISTRATION, properties=functions), "function", {"Targets": [{"Id": FUNCTION + "new"}]}
    )


SCENARIOS = {
    scenario.name: scenario
    for scenario in (
        *(each for subject in SUBJECTS for each in of_every_type(subject)),
        *of_deployments(),
        *of_services(),
        *of_special_cases(),
    )
}
