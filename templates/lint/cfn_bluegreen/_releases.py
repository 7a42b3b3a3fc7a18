"""Rules for releases that put old code back, or that cannot be taken back."""

from typing import Any

from ._trap import Findings, Trap
from ._wiring import DEPLOYMENT, DEPLOYMENT_GROUPS, SERVICES, Wiring

APPLICATION = "AWS::CodeDeploy::Application"
PIPELINE = "AWS::CodePipeline::Pipeline"
CODEDEPLOY_ACTIONS = ("CodeDeployToECS", "CodeDeploy")


class UnretainedTaskDefinition(Trap):
    id = "W9512"
    shortdesc = "A blue/green service's task definition is not retained"
    description = "CloudFormation deregisters a replaced revision, and ECS starts no task set from such a one"
    types = (*SERVICES, DEPLOYMENT)

    def check(self, wiring: Wiring, name: str) -> Findings:
        if wiring.type_of(name) in SERVICES and not wiring.is_blue_green(name):
            return
        for definition in sorted(wiring.task_definitions(name)):
            resource = wiring.resources[definition]
            if wiring.at(resource, "UpdateReplacePolicy") not in ([], ["Delete"]):
                continue
            # cfn-lint's W3011 objects to one policy without the other.
            companion = "" if "DeletionPolicy" in resource else " and DeletionPolicy: Delete"
            yield (
                (definition,),
                f"An update of {definition} deregisters the earlier revision, which a rollback needs. "
                f"Set UpdateReplacePolicy: Retain{companion}",
            )


class DeploymentBesidePipeline(Trap):
    id = "W9514"
    shortdesc = "A deployment shares its group with a pipeline, and has no LiveImages"
    description = "Any edit to the task definition then puts the template's images back"
    types = (DEPLOYMENT,)

    def check(self, wiring: Wiring, name: str) -> Findings:
        if wiring.values(name, "LiveImages"):
            return
        own = _destination(wiring, wiring.at(wiring.resources[name], "Properties"))
        for pipeline in filter(wiring.exists, wiring.of_type(PIPELINE)):
            if any(_destination(wiring, each) == own for each in _codedeploy_settings(wiring, pipeline)):
                yield (
                    (name,),
                    f"{pipeline} releases to the same deployment group as {name}, so an edit to the task "
                    "definition will put the template's images back. Add LiveImages: Keep, which needs the "
                    "provider's TaskRoleArns, or LiveImages: Replace if that is meant",
                )


def _codedeploy_settings(wiring: Wiring, pipeline: str) -> list[Any]:
    return [
        wiring.at(action, "Configuration")
        for action in wiring.values(pipeline, "Stages.Actions")
        if any(provider in CODEDEPLOY_ACTIONS for provider in wiring.at(action, "ActionTypeId.Provider"))
    ]


def _destination(wiring: Wiring, settings: Any) -> tuple[set[str], set[str]]:
    """The application and the deployment group, whether they are referred to or named."""

    def named(key: str, *types: str) -> set[str]:
        found = set()
        for value in wiring.at(settings, key):
            owners = {each for each in wiring.of_type(*types) if value in wiring.values(each, key)}
            found |= owners or wiring.identities([value], *types)
        return found

    return named("ApplicationName", APPLICATION), named("DeploymentGroupName", *DEPLOYMENT_GROUPS)
