"""Which IAM permissions a call needs, after AWS's Service Authorization Reference and CodeDeploy's guide."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from localaws.errors import AwsError
from localaws.gateway.journal import Call
from localaws.gateway.policy import Permission
from localaws.services.api import Json

if TYPE_CHECKING:
    from localaws.cloud import Cloud

# These have no resource type, so only Resource "*" allows them.
DEPLOYMENT_CONTROL = {"StopDeployment", "ContinueDeployment", "GetDeploymentTarget"}


def needed(cloud: Cloud, call: Call) -> Iterator[Permission]:
    shared = {
        "aws:RequestedRegion": cloud.region,
        "aws:PrincipalAccount": cloud.account,
        "aws:ResourceAccount": cloud.account,
        "aws:SecureTransport": "true",
        **_request_tags(call.params),
    }
    rule = BY_OPERATION.get(call.operation) or BY_SERVICE.get(call.service, _unscoped)
    for permission in rule(cloud, call):
        permission.context |= shared
        yield permission


def _request_tags(params: Json) -> Json:
    listed = params.get("Tags") or params.get("tags", [])
    tags = {tag.get("Key", tag.get("key")): tag.get("Value", tag.get("value", "")) for tag in listed}
    keys = params.get("TagKeys", params.get("tagKeys", list(tags)))
    return {"aws:TagKeys": keys, **{f"aws:RequestTag/{key}": value for key, value in tags.items()}}


def _on_tagged(action: str, resource: str, tags: dict[str, str]) -> Permission:
    prefixes = ("aws", action.partition(":")[0])
    context = {f"{prefix}:ResourceTag/{key}": value for prefix in prefixes for key, value in tags.items()}
    return Permission(action, resource, context)


def _unscoped(cloud: Cloud, call: Call) -> Iterator[Permission]:
    yield Permission(f"{call.service}:{call.operation}", "*")


def _codedeploy(cloud: Cloud, call: Call) -> Iterator[Permission]:
    params = call.params
    resources = _codedeploy_resources(cloud, call)
    for resource in resources:
        yield _on_tagged(f"codedeploy:{call.operation}", resource, cloud.codedeploy.tags.get(resource, {}))
    if params.get("tags"):
        yield Permission("codedeploy:TagResource", resources[0])
    if "serviceRoleArn" in params:
        context = {"iam:PassedToService": "codedeploy.amazonaws.com"}
        yield Permission("iam:PassRole", params["serviceRoleArn"], context)
    if call.operation == "CreateDeployment":
        yield from _deployment_dependencies(cloud, params, resources[0])


def _codedeploy_resources(cloud: Cloud, call: Call) -> list[str]:
    params, model = call.params, cloud.codedeploy
    if call.operation in DEPLOYMENT_CONTROL:
        return ["*"]
    if ids := params.get("deploymentIds") or [params[key] for key in ("deploymentId",) if key in params]:
        unknown = model.group_arn("*", "*")
        return [model.deployments[each].group.arn if each in model.deployments else unknown for each in ids]
    if "ResourceArn" in params:
        return [params["ResourceArn"]]
    name_members = ("deploymentGroupName", "currentDeploymentGroupName", "newDeploymentGroupName")
    if names := params.get("deploymentGroupNames") or [params[key] for key in name_members if key in params]:
        return [model.group_arn(params.get("applicationName", ""), name) for name in names]
    if "applicationName" in params:
        return [model.application_arn(params["applicationName"])]
    if "deploymentConfigName" in params:
        return [cloud.arn("codedeploy", f"deploymentconfig:{params['deploymentConfigName']}")]
    return ["*"]


def _deployment_dependencies(cloud: Cloud, params: Json, group_arn: str) -> Iterator[Permission]:
    application = cloud.codedeploy.application_arn(params["applicationName"])
    yield Permission("codedeploy:RegisterApplicationRevision", application)
    yield Permission("codedeploy:GetApplicationRevision", application)
    group = cloud.codedeploy.groups.get((params["applicationName"], params.get("deploymentGroupName", "")))
    if config := params.get("deploymentConfigName", group and group.settings["deploymentConfigName"]):
        yield Permission(
            "codedeploy:GetDeploymentConfig", cloud.arn("codedeploy", f"deploymentconfig:{config}")
        )
    if "overrideAlarmConfiguration" in params:
        yield Permission("codedeploy:UpdateDeploymentGroup", group_arn)


def _elbv2(cloud: Cloud, call: Call) -> Iterator[Permission]:
    params, action = call.params, f"elasticloadbalancing:{call.operation}"
    if not call.is_write:
        yield Permission(action, "*")
        return
    arns = [
        params[key]
        for key in ("LoadBalancerArn", "ListenerArn", "RuleArn", "TargetGroupArn")
        if key in params
    ]
    arns += params.get("ResourceArns", [])
    arns += [each.get("RuleArn", "") for each in params.get("RulePriorities", [])]
    for arn in arns or ["*"]:
        yield _on_tagged(action, arn, cloud.elbv2.tags.get(arn, {}))
    if call.operation in ("CreateListener", "CreateRule") and params.get("Tags"):
        child = arns[0].replace(":listener/", ":listener-rule/").replace(":loadbalancer/", ":listener/")
        context = {"elasticloadbalancing:CreateAction": call.operation}
        yield Permission("elasticloadbalancing:AddTags", f"{child}/*", context)
    if call.operation == "RegisterTargets":
        for noun in ("Instances", "InternetGateways", "Subnets", "Vpcs"):
            yield Permission(f"ec2:Describe{noun}", "*")


def _ecs(cloud: Cloud, call: Call) -> Iterator[Permission]:
    params = call.params
    cluster = params.get("cluster", "default").rpartition("/")[2]
    instances = f"container-instance/{cluster}"
    if "resourceArn" in params:
        yield Permission(f"ecs:{call.operation}", params["resourceArn"])
        return
    prefix, names = {
        "CreateService": (f"service/{cluster}", [params.get("serviceName")]),
        "UpdateService": (f"service/{cluster}", [params.get("service")]),
        "DeleteService": (f"service/{cluster}", [params.get("service")]),
        "RegisterTaskDefinition": ("task-definition", [f"{params.get('family')}:*"]),
        "DescribeServices": (f"service/{cluster}", params.get("services")),
        "DescribeTasks": (f"task/{cluster}", params.get("tasks")),
        "ListTasks": (instances, [params.get("containerInstance", "*")]),
        "DescribeContainerInstances": (instances, params.get("containerInstances")),
        "UpdateContainerInstancesState": (instances, params.get("containerInstances")),
        "ListContainerInstances": ("cluster", [cluster]),
        "DescribeClusters": ("cluster", params.get("clusters", ["default"])),
        "DescribeCapacityProviders": ("capacity-provider", params.get("capacityProviders", ["*"])),
    }.get(call.operation, ("", None))
    for resource in [cloud.arn("ecs", f"{prefix}/{name.rpartition('/')[2]}") for name in names or []] or [
        "*"
    ]:
        context = {"ecs:cluster": cloud.arn("ecs", f"cluster/{cluster}")} if "cluster" in params else {}
        yield Permission(f"ecs:{call.operation}", resource, context)
        if params.get("tags"):
            yield Permission("ecs:TagResource", resource, {"ecs:CreateAction": call.operation})
    if call.is_write:
        yield from _roles_passed_to_ecs(cloud, params)


def _roles_passed_to_ecs(cloud: Cloud, params: Json) -> Iterator[Permission]:
    """Whoever registers a task definition, or has a service run one, passes its roles."""
    definition = params
    if "taskDefinition" in params:
        with suppress(AwsError):
            definition = cloud.ecs.definition(params["taskDefinition"]).spec
    passed = [(definition.get(name), "ecs-tasks") for name in ("taskRoleArn", "executionRoleArn")]
    for role, service in [*passed, (params.get("role"), "ecs")]:
        if role:
            arn = (
                role if role.startswith("arn:") else f"arn:{cloud.partition}:iam::{cloud.account}:role/{role}"
            )
            yield Permission("iam:PassRole", arn, {"iam:PassedToService": f"{service}.amazonaws.com"})


def _ecs_history(cloud: Cloud, call: Call) -> Iterator[Permission]:
    """A service's deployments and revisions are resources of their own, and the service is needed too."""
    params, action = call.params, f"ecs:{call.operation}"
    if call.operation == "ListServiceDeployments":
        names = (params.get(member, "default").rpartition("/")[2] for member in ("cluster", "service"))
        yield Permission(action, cloud.arn("ecs", "/".join(["service", *names])))
    for arn in params.get("serviceDeploymentArns", []) + params.get("serviceRevisionArns", []):
        yield Permission(action, arn)
        yield Permission(action, cloud.arn("ecs", "/".join(["service", *arn.split("/")[1:3]])))


def _autoscaling(cloud: Cloud, call: Call) -> Iterator[Permission]:
    params, model, action = call.params, cloud.autoscaling, f"autoscaling:{call.operation}"
    if not call.is_write:
        yield Permission(action, "*")
        return
    owner = model.group_of(params.get("InstanceId", ""))
    named = owner.name if owner else params.get("AutoScalingGroupName", "*")
    for name in {tag.get("ResourceId", named) for tag in params.get("Tags", [])} or {named}:
        group = model.groups.get(name)
        yield _on_tagged(action, model.group_arn(name), group.tag_values() if group else {})


def _cloudformation(cloud: Cloud, call: Call) -> Iterator[Permission]:
    stack = call.params.get("StackName", "*")
    resource = stack if stack.startswith("arn:") else cloud.arn("cloudformation", f"stack/{stack}/*")
    yield Permission(f"cloudformation:{call.operation}", resource)


def _lambda(cloud: Cloud, call: Call) -> Iterator[Permission]:
    name = call.params["FunctionName"]
    resource = name if name.startswith("arn:") else cloud.arn("lambda", f"function:{name}")
    qualifier = call.params.get("Qualifier")
    yield Permission("lambda:InvokeFunction", f"{resource}:{qualifier}" if qualifier else resource)


def _sns(cloud: Cloud, call: Call) -> Iterator[Permission]:
    yield Permission(f"sns:{call.operation}", call.params["TopicArn"])


BY_OPERATION = {
    "DescribeServiceDeployments": _ecs_history,
    "DescribeServiceRevisions": _ecs_history,
    "ListServiceDeployments": _ecs_history,
    "ListStacks": _unscoped,
}

BY_SERVICE = {
    "autoscaling": _autoscaling,
    "cloudformation": _cloudformation,
    "codedeploy": _codedeploy,
    "ecs": _ecs,
    "elbv2": _elbv2,
    "lambda": _lambda,
    "sns": _sns,
}
