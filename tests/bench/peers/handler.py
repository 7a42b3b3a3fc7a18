"""A deployment group's Create in Python with boto3: the same calls and the same answer as the layer's."""

import hashlib
import http.client
import json
import os
from typing import Any

import boto3
import urllib3

Json = dict[str, Any]

cloudformation = boto3.client("cloudformation")
codedeploy = boto3.client("codedeploy")
ecs = boto3.client("ecs")
elb = boto3.client("elbv2")
responses = urllib3.PoolManager(ca_certs=os.environ["AWS_CA_BUNDLE"])


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def check(holds: bool, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


def lower_camel(value: Any) -> Any:
    if isinstance(value, dict):
        return {name[0].lower() + name[1:]: lower_camel(member) for name, member in value.items()}
    return [lower_camel(item) for item in value] if isinstance(value, list) else value


def group_settings(properties: Json) -> Json:
    termination = properties["BlueGreenDeploymentConfiguration"]["TerminateBlueInstancesOnDeploymentSuccess"]
    rollback = properties["AutoRollbackConfiguration"]
    return {
        "serviceRoleArn": properties["ServiceRoleArn"],
        "ecsServices": lower_camel(properties["ECSServices"]),
        "loadBalancerInfo": lower_camel(properties["LoadBalancerInfo"]),
        "deploymentConfigName": properties["DeploymentConfigName"],
        "deploymentStyle": {"deploymentType": "BLUE_GREEN", "deploymentOption": "WITH_TRAFFIC_CONTROL"},
        "blueGreenDeploymentConfiguration": {
            "deploymentReadyOption": {"actionOnTimeout": "CONTINUE_DEPLOYMENT"},
            "terminateBlueInstancesOnDeploymentSuccess": {
                "action": termination["Action"],
                "terminationWaitTimeInMinutes": int(termination["TerminationWaitTimeInMinutes"]),
            },
        },
        "alarmConfiguration": {"enabled": False, "ignorePollAlarmFailure": False, "alarms": []},
        "autoRollbackConfiguration": {"enabled": rollback["Enabled"] == "true", "events": rollback["Events"]},
        "triggerConfigurations": [],
    }


def group_exists(group: Json) -> bool:
    try:
        return bool(codedeploy.get_deployment_group(**group))
    except codedeploy.exceptions.DeploymentGroupDoesNotExistException:
        return False


def preflight(application: str, task_definition: str, live: Json, idle: Json) -> None:
    platform = codedeploy.get_application(applicationName=application)["application"]["computePlatform"]
    check(platform == "ECS", "The application is not for ECS")
    mode = ecs.describe_task_definition(taskDefinition=task_definition)["taskDefinition"]["networkMode"]
    check((mode == "awsvpc") == (live["TargetType"] == "ip"), "Wrong target type")
    for listener in elb.describe_listeners(LoadBalancerArn=live["LoadBalancerArns"][0])["Listeners"]:
        rules = elb.describe_rules(ListenerArn=listener["ListenerArn"], PageSize=400)["Rules"]
        forwards = [action.get("ForwardConfig", {}) for rule in rules for action in rule["Actions"]]
        entries = [entry for forward in forwards for entry in forward.get("TargetGroups", [])]
        busy = {entry["TargetGroupArn"] for entry in entries if entry["Weight"]}
        check(idle["TargetGroupArn"] not in busy, "Idle has traffic")


def create(event: Json) -> Json:
    stack_id, logical_id, properties = (
        event["StackId"],
        event["LogicalResourceId"],
        event["ResourceProperties"],
    )
    application = properties["ApplicationName"]
    cluster, service = (properties["ECSServices"][0][name] for name in ("ClusterName", "ServiceName"))
    owner = f"{digest(stack_id)}-{digest(logical_id)}"
    name = f"{stack_id.split('/')[1]}-{logical_id}-" + digest(f"{owner} {application} {cluster}/{service}")
    group = {"applicationName": application, "deploymentGroupName": name}

    status = cloudformation.describe_stacks(StackName=stack_id)["Stacks"][0]["StackStatus"]
    check(status.endswith("_IN_PROGRESS"), "The stack is no longer waiting")
    check(not group_exists(group), "The name is taken")

    names = [
        each["Name"] for each in properties["LoadBalancerInfo"]["TargetGroupPairInfoList"][0]["TargetGroups"]
    ]
    described = elb.describe_target_groups(Names=names)["TargetGroups"]
    pair = sorted(described, key=lambda each: names.index(each["TargetGroupName"]))
    task_sets = ecs.describe_services(cluster=cluster, services=[service])["services"][0]["taskSets"]
    primary = next(each for each in task_sets if each["status"] == "PRIMARY")
    first_is_live = primary["loadBalancers"][0]["targetGroupArn"] == pair[0]["TargetGroupArn"]
    live, idle = pair if first_is_live else reversed(pair)
    preflight(application, primary["taskDefinition"], live, idle)

    tags = [
        {"Key": "cfn-bluegreen:owner", "Value": owner},
        {"Key": "cfn-bluegreen:created-by", "Value": digest(event["RequestId"])},
    ]
    created = codedeploy.create_deployment_group(**group, **group_settings(properties), tags=tags)
    _, partition, _, region, account, _ = stack_id.split(":")
    return {
        "Name": name,
        "Arn": f"arn:{partition}:codedeploy:{region}:{account}:deploymentgroup:{application}/{name}",
        "Id": created["deploymentGroupId"],
        "LiveTargetGroupArn": live["TargetGroupArn"],
        "IdleTargetGroupArn": idle["TargetGroupArn"],
        "TargetGroup1FullName": pair[0]["TargetGroupArn"].split(":")[5],
        "TargetGroup2FullName": pair[1]["TargetGroupArn"].split(":")[5],
        "Warnings": "",
    }


def handle(event: Json) -> None:
    answer = {name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")}
    try:
        data = create(event)
        answer |= {"Status": "SUCCESS", "PhysicalResourceId": data["Name"], "Data": data}
    except Exception as error:
        answer |= {"Status": "FAILED", "PhysicalResourceId": "failed", "Reason": str(error)}
    print(f"{event['LogicalResourceId']}: {answer['Status']}", flush=True)
    responses.request("PUT", event["ResponseURL"], body=json.dumps(answer).encode())


def serve() -> None:
    """The least that can stand in for Lambda's own runtime client, which does more."""
    api = http.client.HTTPConnection(os.environ["AWS_LAMBDA_RUNTIME_API"])
    while True:
        api.request("GET", "/2018-06-01/runtime/invocation/next")
        invocation = api.getresponse()
        handle(json.load(invocation))
        request_id = invocation.headers["Lambda-Runtime-Aws-Request-Id"]
        api.request("POST", f"/2018-06-01/runtime/invocation/{request_id}/response", b"null")
        api.getresponse().read()


if __name__ == "__main__":
    serve()
