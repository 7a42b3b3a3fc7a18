"""The fixtures of every resource type. A new type needs an entry here, or the suite fails."""

import pytest

from contract.site import ROLE, Site
from contract.subject import Inapplicable, Subject
from localaws.stack.template import Json

WEB = {"ClusterName": "main", "ServiceName": "web"}
API = {"ClusterName": "main", "ServiceName": "api"}
TAGS = [{"Key": "team", "Value": "shop"}, {"Key": "stage", "Value": "live"}]
OTHER_TAGS = [{"Key": "team", "Value": "payments"}]
CERTIFICATE = "arn:aws:acm:us-east-1:111122223333:certificate/"
SUBNETS = ["subnet-0a1b2c3d4e5f60001", "subnet-0a1b2c3d4e5f60002"]
NOT_FOUND = [{"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": "404"}}]

ONE_OWNER = Inapplicable("it has one owner at a time, and changes hands by adoption")
NO_ADOPTION = Inapplicable("it has no AdoptExisting")
SAME_ID = Inapplicable("its id never changes")
NO_SETTINGS = Inapplicable("every property describes the resource")
NO_ACTIONS = Inapplicable("it writes no action")
NO_PAIR = Inapplicable("it names no pair")


def forward(group: str) -> list[Json]:
    return [{"Type": "forward", "TargetGroupArn": group}]


def sticky_forward(group: str) -> list[Json]:
    stickiness = {"Enabled": True, "DurationSeconds": 60}
    config = {"TargetGroups": [{"TargetGroupArn": group}], "TargetGroupStickinessConfig": stickiness}
    return [{"Type": "forward", "ForwardConfig": config}]


def pair_info(first: str, second: str, production: str, test: str = "") -> Json:
    pair = {
        "TargetGroups": [{"Name": first}, {"Name": second}],
        "ProdTrafficRoute": {"ListenerArns": [production]},
        **({"TestTrafficRoute": {"ListenerArns": [test]}} if test else {}),
    }
    return {"TargetGroupPairInfoList": [pair]}


def attach_idle_groups(site: Site) -> None:
    """CodeDeploy does this when a group is written, and does not undo it when the group goes."""
    for listener, prefix in (("Production", ""), ("ApiProduction", "Api")):
        weights = site.resolve({f"${prefix}Blue": 100, f"${prefix}Green": 0})
        site.cloud.elbv2.set_weights(site.cloud.elbv2.route(site.foundation.ref(listener)), weights)


def add_group_without_idle_entry(site: Site) -> None:
    """As after an update of the native listener, which erases the entry that CodeDeploy added."""
    site.add_group()
    site.call("elbv2", "ModifyListener", ListenerArn="$Production", DefaultActions=forward("$Blue"))


def add_group_and_swap(site: Site) -> None:
    """From here on the templates name the idle group, as they do after every other deployment."""
    site.add_group()
    site.swap()


def start_canary_on_own_listener(site: Site) -> str:
    """CodeDeploy is only known to move the listeners that its group names."""
    pair = {
        "targetGroups": [{"name": "blue"}, {"name": "green"}],
        "prodTrafficRoute": {"listenerArns": [site.id]},
        "testTrafficRoute": {"listenerArns": ["$Production"]},
    }
    site.call(
        "codedeploy",
        "UpdateDeploymentGroup",
        applicationName="shop",
        currentDeploymentGroupName="web",
        loadBalancerInfo={"targetGroupPairInfoList": [pair]},
    )
    return site.start_canary()


def add_listener(site: Site, actions: list[Json]) -> None:
    site.call(
        "elbv2",
        "CreateListener",
        LoadBalancerArn="$LoadBalancer",
        Port=443,
        Protocol="HTTPS",
        Certificates=[{"CertificateArn": CERTIFICATE + "first"}],
        DefaultActions=actions,
    )


def add_rule(site: Site, listener: str, priority: int, actions: list[Json]) -> None:
    conditions = [{"Field": "path-pattern", "Values": ["/theirs/*"]}]
    site.call(
        "elbv2", "CreateRule", ListenerArn=listener, Priority=priority, Conditions=conditions, Actions=actions
    )


GROUP = Subject(
    type="Custom::EcsDeploymentGroup",
    properties={
        "ApplicationName": "shop",
        "DeploymentGroupName": "web",
        "ServiceRoleArn": ROLE,
        "ECSServices": [WEB],
        "LoadBalancerInfo": pair_info("blue", "green", "$Production"),
        "DeploymentConfigName": "CodeDeployDefault.ECSCanary10Percent5Minutes",
        "BlueGreenDeploymentConfiguration": {
            "TerminateBlueInstancesOnDeploymentSuccess": {
                "Action": "TERMINATE",
                "TerminationWaitTimeInMinutes": 10,
            }
        },
        "AlarmConfiguration": {"Enabled": True, "Alarms": [{"Name": "errors"}]},
        "AutoRollbackConfiguration": {"Enabled": True, "Events": ["DEPLOYMENT_FAILURE"]},
        "Tags": TAGS,
    },
    prepare=attach_idle_groups,
    change={
        "LoadBalancerInfo": pair_info("blue", "green", "$Production", "$Test"),
        "AlarmConfiguration": None,
        "Tags": OTHER_TAGS,
    },
    failing=({"DeploymentConfigName": "no-such-config", "Tags": OTHER_TAGS}, "no-such-config"),
    calls_aws=True,
    creates=True,
    tagged=True,
    shared=ONE_OWNER,
    replacement={
        "DeploymentGroupName": "api",
        "ECSServices": [API],
        "LoadBalancerInfo": pair_info("api-blue", "api-green", "$ApiProduction"),
    },
    optional=(
        "DeploymentConfigName",
        "BlueGreenDeploymentConfiguration",
        "AlarmConfiguration",
        "AutoRollbackConfiguration",
        "Tags",
    ),
    settings={"Preflight": "Warn"},
    drift=lambda site: site.call(
        "codedeploy",
        "UpdateDeploymentGroup",
        applicationName="shop",
        currentDeploymentGroupName="web",
        deploymentConfigName="CodeDeployDefault.ECSAllAtOnce",
    ),
    vanish=lambda site: site.call("codedeploy", "DeleteApplication", applicationName="shop"),
    misfit=lambda site: site.add_group("api"),
    adoptable=Site.add_group,
    hold=Site.start_canary,
    route=NO_ACTIONS,
    other_pair={
        "LoadBalancerInfo": pair_info("green", "other-fleet", "$Production"),
        "Preflight": "Off",
    },
)

ASSOCIATION = Subject(
    type="Custom::TargetGroupAssociation",
    properties={
        "ListenerArns": ["$Production", "$Closed"],
        "TargetGroupArns": ["$Blue", "$Green"],
        "ECSService": WEB,
        "Priority": 100,
    },
    prepare=add_group_without_idle_entry,
    change={"ListenerArns": ["$Production", "$FleetListener"]},
    failing=({"TargetGroupArns": ["$Blue", "no-such-group"]}, "no-such-group"),
    calls_aws=True,
    creates=True,
    tagged=True,
    shared=True,
    replacement=SAME_ID,
    optional=("Priority",),
    settings=NO_SETTINGS,
    drift=lambda site: site.call(
        "elbv2", "ModifyListener", ListenerArn="$Production", DefaultActions=forward("$Blue")
    ),
    vanish=lambda site: site.call("elbv2", "DeleteLoadBalancer", LoadBalancerArn="$LoadBalancer"),
    misfit=lambda site: add_rule(site, "$Closed", 100, NOT_FOUND),
    adoptable=NO_ADOPTION,
    hold=Site.start_canary,
    route=lambda site: site.cloud.elbv2.listeners[site.foundation.ref("FleetListener")].rules[100].arn,
    other_pair={"TargetGroupArns": ["$Green", "$OtherFleet"]},
)

LISTENER = Subject(
    type="Custom::BlueGreenListener",
    properties={
        "LoadBalancerArn": "$LoadBalancer",
        "Port": 443,
        "Protocol": "HTTPS",
        "Certificates": [{"CertificateArn": CERTIFICATE + "first"}],
        "SslPolicy": "ELBSecurityPolicy-TLS13-1-2-2021-06",
        "MutualAuthentication": {"Mode": "passthrough"},
        "ListenerAttributes": [{"Key": "routing.http.response.server.enabled", "Value": "false"}],
        "DefaultActions": forward("$Blue"),
        "TargetGroupArns": ["$Blue", "$Green"],
        "ECSService": WEB,
        "AdoptExisting": False,
        "Tags": TAGS,
    },
    prepare=add_group_and_swap,
    change={
        "Certificates": [{"CertificateArn": CERTIFICATE + "second"}],
        "DefaultActions": sticky_forward("$Blue"),
        "ListenerAttributes": None,
        "Tags": OTHER_TAGS,
    },
    failing=({"Port": 8081, "Tags": OTHER_TAGS}, "8081"),
    calls_aws=True,
    creates=True,
    tagged=True,
    shared=ONE_OWNER,
    replacement={
        "LoadBalancerArn": "$ApiLoadBalancer",
        "DefaultActions": forward("$ApiBlue"),
        "TargetGroupArns": ["$ApiBlue", "$ApiGreen"],
        "ECSService": API,
    },
    optional=("SslPolicy", "MutualAuthentication", "ListenerAttributes", "Tags"),
    settings=NO_SETTINGS,
    drift=lambda site: site.call("elbv2", "ModifyListener", ListenerArn=site.id, Port=444),
    vanish=lambda site: site.call("elbv2", "DeleteListener", ListenerArn=site.id),
    misfit=lambda site: add_listener(site, NOT_FOUND),
    adoptable=lambda site: add_listener(site, forward("$Green")),
    hold=start_canary_on_own_listener,
    route=lambda site: site.id,
    other_pair={"TargetGroupArns": ["$Blue", "$OtherFleet"]},
)

RULE = Subject(
    type="Custom::BlueGreenListenerRule",
    properties={
        "ListenerArn": "$Production",
        "Priority": 10,
        "Conditions": [{"Field": "path-pattern", "PathPatternConfig": {"Values": ["/shop/*"]}}],
        "Transforms": [
            {"Type": "url-rewrite", "UrlRewriteConfig": {"Rewrites": [{"Regex": "^/shop", "Replace": "/"}]}}
        ],
        "Actions": forward("$Blue"),
        "TargetGroupArns": ["$Blue", "$Green"],
        "ECSService": WEB,
        "AdoptExisting": False,
        "Tags": TAGS,
    },
    prepare=add_group_and_swap,
    change={
        "Priority": 20,
        "Conditions": [{"Field": "host-header", "Values": ["shop.example.com"]}],
        "Actions": sticky_forward("$Blue"),
        "Tags": OTHER_TAGS,
    },
    failing=({"Actions": forward("no-such-group"), "Tags": OTHER_TAGS}, "no-such-group"),
    calls_aws=True,
    creates=True,
    tagged=True,
    shared=ONE_OWNER,
    replacement={"ListenerArn": "$Closed"},
    optional=("Transforms", "Tags"),
    settings=NO_SETTINGS,
    drift=lambda site: site.call(
        "elbv2", "SetRulePriorities", RulePriorities=[{"RuleArn": site.id, "Priority": 11}]
    ),
    vanish=lambda site: site.call("elbv2", "DeleteRule", RuleArn=site.id),
    misfit=lambda site: add_rule(site, "$Production", 10, NOT_FOUND),
    adoptable=lambda site: add_rule(site, "$Production", 10, forward("$Green")),
    hold=Site.start_canary,
    route=lambda site: site.id,
    other_pair={"TargetGroupArns": ["$Blue", "$OtherFleet"]},
)

REGISTRATION = Subject(
    type="Custom::TargetRegistration",
    properties={
        "TargetGroupArn": "$Fleet",
        "Targets": [{"Id": "10.0.0.1"}, {"Id": "10.0.0.2", "Port": 8080}],
        "WaitFor": "Healthy",
        "TimeoutMinutes": 20,
    },
    # A target of somebody else's, which every rule then shows to be left alone.
    prepare=lambda site: site.call(
        "elbv2", "RegisterTargets", TargetGroupArn="$Fleet", Targets=[{"Id": "10.0.0.9"}]
    ),
    change={"Targets": [{"Id": "10.0.0.1"}, {"Id": "10.0.0.3"}]},
    failing=({"Targets": [{"Id": "10.0.0.3"}, {"Id": "172.31.0.1"}]}, "172.31.0.1"),
    calls_aws=True,
    creates=True,
    tagged=Inapplicable("a target cannot be tagged, so it is claimed"),
    shared=True,
    replacement={"TargetGroupArn": "$OtherFleet"},
    optional=Inapplicable("its optional properties are settings"),
    settings={"WaitFor": "Registered", "TimeoutMinutes": 5},
    drift=lambda site: site.call(
        "elbv2", "DeregisterTargets", TargetGroupArn="$Fleet", Targets=[{"Id": "10.0.0.1"}]
    ),
    vanish=lambda site: (
        site.call("elbv2", "DeleteListener", ListenerArn="$FleetListener"),
        site.call("elbv2", "DeleteTargetGroup", TargetGroupArn="$Fleet"),
    ),
    misfit=Inapplicable("nothing can be in a target's way"),
    adoptable=NO_ADOPTION,
    hold=lambda site: site.cloud.elbv2.unhealthy_targets.add("10.0.0.3"),
    route=NO_ACTIONS,
    other_pair=NO_PAIR,
)

MAKES_NOTHING = Inapplicable("a deployment is an event, and Delete leaves the service as it is")
DEPLOYMENT = Subject(
    type="Custom::EcsDeployment",
    properties={
        "ApplicationName": "shop",
        "DeploymentGroupName": "web",
        "TaskDefinition": "$TaskDefinition",
        "ContainerName": "web",
        "ContainerPort": 80,
        "NetworkConfiguration": {
            "AwsvpcConfiguration": {
                "Subnets": SUBNETS,
                "SecurityGroups": ["sg-0a1b2c3d"],
            }
        },
        "DeployOnCreate": False,
        "WaitFor": "TrafficShifted",
    },
    prepare=add_group_and_swap,
    change={"TaskDefinition": "$NextTaskDefinition"},
    failing=({"TaskDefinition": "web:99", "DeployOnCreate": True}, "web:99"),
    calls_aws=True,
    creates=MAKES_NOTHING,
    tagged=MAKES_NOTHING,
    shared=MAKES_NOTHING,
    replacement=SAME_ID,
    optional=Inapplicable("what a release leaves out is taken from the tasks that run"),
    settings={"Preflight": "Warn", "TimeoutMinutes": 30, "MaxFailedTasks": 1},
    drift=Inapplicable("another release is a pipeline's, and must survive"),
    vanish=lambda site: site.call("codedeploy", "DeleteApplication", applicationName="shop"),
    misfit=MAKES_NOTHING,
    adoptable=NO_ADOPTION,
    hold=Site.start_canary,
    route=NO_ACTIONS,
    other_pair=NO_PAIR,
)


def leave_the_services_to_the_subject(site: Site) -> None:
    """The deployment group outlives its service, and then names the one that the subject makes."""
    site.aws.update_provider(TaskRoleArns="*")
    site.add_group()
    site.remove_service("web")
    site.remove_service("api")


def add_service(site: Site, **members: object) -> None:
    network = {"subnets": SUBNETS, "securityGroups": ["sg-0a1b2c3d"]}
    site.call(
        "ecs",
        "CreateService",
        cluster="main",
        serviceName="web",
        taskDefinition="$TaskDefinition",
        desiredCount=2,
        launchType="FARGATE",
        networkConfiguration={"awsvpcConfiguration": network},
        loadBalancers=[{"targetGroupArn": "$Blue", "containerName": "web", "containerPort": 80}],
        **members,
    )
    site.cloud.settle()


SERVICE = Subject(
    type="Custom::BlueGreenService",
    properties={
        "Cluster": "main",
        "ServiceName": "web",
        "TaskDefinition": "$TaskDefinition",
        "LaunchType": "FARGATE",
        "DesiredCount": 2,
        "HealthCheckGracePeriodSeconds": 60,
        "DeploymentConfiguration": {"MinimumHealthyPercent": 50},
        "NetworkConfiguration": DEPLOYMENT.properties["NetworkConfiguration"],
        "LoadBalancers": [{"TargetGroupArn": "$Blue", "ContainerName": "web", "ContainerPort": 80}],
        "Deployment": {"ApplicationName": "shop"},
        "AdoptExisting": False,
        "Tags": TAGS,
    },
    prepare=leave_the_services_to_the_subject,
    change={"DesiredCount": 3, "HealthCheckGracePeriodSeconds": 90, "Tags": OTHER_TAGS},
    failing=({"TaskDefinition": "web:99", "Tags": OTHER_TAGS}, "web:99"),
    calls_aws=True,
    creates=True,
    tagged=True,
    shared=ONE_OWNER,
    replacement={
        "ServiceName": "api",
        "LoadBalancers": [{"TargetGroupArn": "$ApiBlue", "ContainerName": "web", "ContainerPort": 80}],
    },
    optional=("HealthCheckGracePeriodSeconds", "DeploymentConfiguration", "Tags"),
    settings={"Deployment": {"ApplicationName": "shop", "Preflight": "Warn", "TimeoutMinutes": 30}},
    drift=lambda site: site.call(
        "ecs", "UpdateService", cluster="main", service="web", healthCheckGracePeriodSeconds=5
    ),
    vanish=lambda site: site.remove_service("web"),
    misfit=add_service,
    adoptable=lambda site: add_service(site, deploymentController={"type": "CODE_DEPLOY"}),
    hold=Site.start_canary,
    route=NO_ACTIONS,
    other_pair=NO_PAIR,
)

OFFLINE = Inapplicable("it makes no AWS call")
INITIAL_VALUE = Subject(
    type="Custom::InitialValue",
    properties={"Value": "first"},
    prepare=lambda site: None,
    change={"Value": "second"},
    failing=OFFLINE,
    calls_aws=OFFLINE,
    creates=OFFLINE,
    tagged=OFFLINE,
    shared=OFFLINE,
    replacement=SAME_ID,
    optional=Inapplicable("its only property is required"),
    settings=NO_SETTINGS,
    drift=OFFLINE,
    vanish=OFFLINE,
    misfit=OFFLINE,
    adoptable=NO_ADOPTION,
    hold=OFFLINE,
    route=NO_ACTIONS,
    other_pair=NO_PAIR,
)

SUBJECTS = (GROUP, ASSOCIATION, DEPLOYMENT, INITIAL_VALUE, LISTENER, RULE, REGISTRATION, SERVICE)


def each_type(*fixtures: str) -> pytest.MarkDecorator:
    """Runs a test for every type that has these fixtures."""
    chosen = [subject for subject in SUBJECTS if subject.has(*fixtures)]
    return pytest.mark.parametrize("subject", chosen, ids=lambda subject: subject.name)
