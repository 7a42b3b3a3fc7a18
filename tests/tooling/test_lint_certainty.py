"""The rules speak only of what is ours, of what can happen together, and of what the template shows."""

import copy

import pytest

from localaws.account import EXAMPLES, RELEASED_EXAMPLES
from localaws.stack.template import load_template
from tooling.linting import NATIVE_LISTENER, NATIVE_RULE, assert_finds, findings, properties

CONDITIONS = {
    "BlueGreen": {"Fn::Equals": [{"Ref": "Mode"}, "blue-green"]},
    "Rolling": {"Fn::Not": [{"Condition": "BlueGreen"}]},
    "Large": {"Fn::Equals": [{"Ref": "Size"}, "large"]},
    "InOhio": {"Fn::Equals": [{"Ref": "AWS::Region"}, "us-east-2"]},
}
HANDLERS_ARN = {"Fn::GetAtt": ["Handler", "Arn"]}


@pytest.fixture
def template():
    example = load_template(RELEASED_EXAMPLES / "fargate.yaml")
    example["Parameters"] |= {name: {"Type": "String"} for name in ("Mode", "Size", "Given", "Other")}
    example["Conditions"] |= CONDITIONS
    return example


def either(condition, if_true, if_false):
    return {"Fn::If": [condition, if_true, if_false]}


def keep_only(template, *names):
    template["Resources"] = {name: template["Resources"][name] for name in names}
    del template["Outputs"]


def pair_info(template):
    return properties(template, "DeploymentGroup")["LoadBalancerInfo"]["TargetGroupPairInfoList"][0]


def with_provider(token, handler, **given):
    return {
        "Resources": {
            "Handler": {"Type": "AWS::Lambda::Function", "Properties": handler},
            "Live": {"Type": "AWS::Lambda::Alias", "Properties": {"FunctionName": {"Ref": "Handler"}}},
            "Rollout": {"Type": "Custom::EcsDeployment", "Properties": {"ServiceToken": token, **given}},
            "Check": {"Type": "Custom::Check", "Properties": {"ServiceToken": token}},
        },
        "Outputs": {"Id": {"Value": {"Fn::GetAtt": ["Rollout", "rolloutId"]}}},
    }


@pytest.mark.parametrize("token", [HANDLERS_ARN, {"Fn::Sub": "${Handler.Arn}"}, {"Ref": "Live"}])
@pytest.mark.parametrize("runtime", ["nodejs22.x", {"Fn::FindInMap": ["Node", "us-east-1", "value"]}, None])
def test_a_type_that_another_function_of_the_template_serves(token, runtime):
    assert_finds(with_provider(token, {"Runtime": runtime}, applicationName="shop"))


@pytest.mark.parametrize("token", [HANDLERS_ARN, {"Ref": "Token"}, {"Fn::ImportValue": "deployer"}])
def test_a_token_that_could_be_anyones_is_judged_by_the_properties(token):
    handler = {"Runtime": "provided.al2023"}
    group = {"ApplicationName": "shop", "DeploymentGroupName": "web"}
    assert_finds(with_provider(token, handler, **group, specText="{}"))
    assert_finds(
        with_provider(token, handler, **group, TaskDefiniton="web:1"), *["E9501"] * 2, "E9502", "E9507"
    )


def test_our_token_makes_a_resource_ours_whatever_its_properties(template):
    ours = with_provider({"Fn::ImportValue": "cfn-bluegreen-ServiceToken"}, {}, specText="{}")
    assert_finds(ours, *["E9501"] * 4, "E9502", "E9507")

    for name in ("Deployment", "Association"):
        properties(template, name)["ServiceToken"] = {"Ref": "Given"}
    properties(template, "Deployment")["Colour"] = properties(template, "Deployment").pop("TaskDefinition")
    assert_finds(template, "E9501 Colour is not a known property", "E9501 Deployment needs TaskDefinition")


def test_another_providers_deployment_gets_no_warning(template):
    keep_only(template, "TaskDefinition", "Deployment")
    del template["Resources"]["TaskDefinition"]["UpdateReplacePolicy"]
    assert_finds(template, "W9512")
    template["Resources"]["Handler"] = {"Type": "AWS::Lambda::Function", "Properties": {"Runtime": "java21"}}
    properties(template, "Deployment")["ServiceToken"] = HANDLERS_ARN
    assert_finds(template)


def test_a_network_mode_and_a_target_type_that_one_condition_chooses(template):
    first = {"Type": "Custom::InitialValue", "Properties": {"Value": {"Ref": "BlueTargetGroup"}}}
    template["Resources"]["First"] = first
    properties(template, "Service")["LoadBalancers"][0]["TargetGroupArn"] = {"Ref": "First"}
    properties(template, "TaskDefinition")["NetworkMode"] = either("BlueGreen", "awsvpc", "bridge")
    properties(template, "BlueTargetGroup")["TargetType"] = either("BlueGreen", "ip", "instance")
    properties(template, "GreenTargetGroup")["TargetType"] = either("Rolling", "instance", "ip")
    assert_finds(template)
    properties(template, "GreenTargetGroup")["TargetType"] = either("Large", "ip", "instance")
    assert_finds(template, "W9506 GreenTargetGroup has TargetType instance", "W9506 GreenTargetGroup has")


def test_a_native_listener_that_exists_only_for_a_rolling_service(template):
    keep_only(template, "Service", "BlueTargetGroup", "RedirectListener")
    service, listener = template["Resources"]["Service"], template["Resources"]["RedirectListener"]
    del service["DependsOn"]
    service["Properties"]["DeploymentController"] = either("BlueGreen", {"Type": "CODE_DEPLOY"}, {})
    service["Properties"]["TaskDefinition"] = either("Rolling", {"Ref": "Given"}, "web")
    listener["Properties"]["DefaultActions"] = [{"TargetGroupArn": {"Ref": "BlueTargetGroup"}}]
    listener["Condition"] = "Rolling"
    assert_finds(template)
    listener["Condition"] = "Large"
    assert_finds(template, "W9503", "W9505")


def test_a_branch_that_a_resource_never_takes(template):
    template["Resources"]["Association"]["Condition"] = "BlueGreen"
    properties(template, "Association")["Priority"] = either("Rolling", 0, either("BlueGreen", 1, 0))
    assert_finds(template)
    properties(template, "Association")["Priority"] = either("Large", 0, 1)
    assert_finds(template, "E9501 Priority.Fn::If[1]")


def test_many_conditions_elsewhere_hide_no_finding(template):
    for number in range(40):
        template["Conditions"][f"Has{number}"] = {"Fn::Equals": [{"Ref": f"Wants{number}"}, "yes"]}
        actions = [{"TargetGroupArn": either(f"Has{number}", "one", "another")}]
        rule = {"Type": NATIVE_RULE, "Condition": f"Has{number}", "Properties": {"Actions": actions}}
        template["Resources"][f"Rule{number}"] = rule
    template["Resources"]["Service"]["DependsOn"] = either("Large", "ProductionListener", [])
    assert_finds(template, "W9505")


@pytest.mark.parametrize(
    ("count", "source"),
    [
        ({"Ref": "MinTasks"}, "MinTasks"),
        (either("Large", 4, 2), "Size"),
        (either("Rolling", 4, 2), "Mode"),
        ({"Fn::FindInMap": ["Sizes", {"Ref": "Size"}, "Count"]}, "Size"),
        ({"Fn::GetAtt": "Nested.Outputs.Count"}, "Nested"),
        ("{{resolve:ssm:/web/count}}", "{{resolve:ssm:/web/count}}"),
        ("{{resolve:ssm:/web/count:3}}", None),
        (either("InOhio", 4, 2), None),
        ({"Ref": "Fixed"}, None),
        ({"Fn::Sub": ["${Size}", {"Size": "2"}]}, None),
        ({"Fn::ImportValue": "count"}, None),
    ],
)
def test_what_can_change_on_a_native_service(template, count, source):
    template["Parameters"]["Fixed"] = {"Type": "Number", "AllowedValues": [2]}
    template["Resources"]["Nested"] = {"Type": "AWS::CloudFormation::Stack"}
    properties(template, "Service").update(DesiredCount=count, Cluster={"Ref": "Given"})
    assert_finds(template, *([f"W9508 A change of {source} can fail"] if source else []))


def test_a_target_group_that_a_parameter_can_replace(template):
    properties(template, "BlueTargetGroup")["HealthCheckPath"] = {"Ref": "Other"}
    assert_finds(template)
    properties(template, "BlueTargetGroup")["Port"] = {"Ref": "Given"}
    assert_finds(
        template, "W9508 A change of Given can fail the update of Service, through its LoadBalancers"
    )


@pytest.mark.parametrize(
    ("own", "given", "is_wrong"),
    [
        ("web", " arn:aws:ecs:us-east-1:111122223333:service/main/web ", False),
        ("web", "arn:aws:ecs:us-east-1:111122223333:service/web/api", True),
        ("web", {"Ref": "Given"}, False),
        ({"Ref": "Given"}, "web", False),
        ({"Fn::Sub": "${Given}-web"}, "shop-web", False),
        ({"Fn::Sub": "${Given}-web"}, {"Fn::Sub": "${Given}-api"}, True),
        (either("Large", "big", "small"), either("Large", "big", "small"), False),
        ("web", {"Fn::GetAtt": "Worker.Name"}, True),
    ],
)
def test_a_service_name_is_compared_only_where_that_is_certain(template, own, given, is_wrong):
    keep_only(template, "Service", "DeploymentGroup")
    template["Resources"]["Worker"] = {"Type": "AWS::ECS::Service"}
    properties(template, "Service")["ServiceName"] = own
    pair_info(template)["TargetGroups"][0]["Name"] = {"Ref": "BlueTargetGroup"}
    properties(template, "DeploymentGroup")["ECSServices"][0]["ServiceName"] = given
    assert_finds(template, *["W9509"] * is_wrong)
    del template["Resources"]["Service"]
    assert_finds(template)


@pytest.mark.parametrize(
    ("rules", "groups", "is_unmoved"),
    [
        ({"Fn::GetAtt": "ProductionListener.ListenerArn"}, {"Ref": "ProductionListener"}, False),
        ({"Ref": "RedirectListener"}, {"Ref": "ProductionListener"}, True),
        ({"Fn::ImportValue": "shared"}, {"Ref": "ProductionListener"}, True),
        ({"Ref": "Given"}, {"Ref": "Other"}, False),
        ({"Ref": "RedirectListener"}, {"Fn::Select": [0, [{"Ref": "RedirectListener"}]]}, False),
    ],
)
def test_a_listener_is_compared_only_where_that_is_certain(template, rules, groups, is_unmoved):
    rule = copy.deepcopy(properties(template, "ProductionListener"))
    rule = {key: rule[key] for key in ("TargetGroupArns", "ECSService")} | {
        "Actions": rule["DefaultActions"],
        "Conditions": [{"Field": "path-pattern", "Values": ["/*"]}],
        "ListenerArn": rules,
        "Priority": 1,
    }
    keep_only(template, "RedirectListener", "DeploymentGroup", "BlueTargetGroup")
    template["Resources"]["Rule"] = {"Type": "Custom::BlueGreenListenerRule", "Properties": rule}
    template["Resources"]["ProductionListener"] = {"Type": NATIVE_LISTENER}
    pair_info(template)["ProdTrafficRoute"]["ListenerArns"] = [groups]
    del pair_info(template)["TestTrafficRoute"]
    assert_finds(template, *["W9510 DeploymentGroup does not move Rule"] * is_unmoved)


def test_two_outputs_of_a_nested_stack_are_two_groups(template):
    keep_only(template, "Service", "RedirectListener")
    template["Resources"]["Service"]["DependsOn"] = "RedirectListener"
    properties(template, "Service")["LoadBalancers"][0]["TargetGroupArn"] = {"Fn::GetAtt": "Net.Outputs.Web"}
    action = {"TargetGroupArn": {"Fn::GetAtt": ["Net", "Outputs.Other"]}}
    properties(template, "RedirectListener")["DefaultActions"] = [action]
    assert_finds(template)
    action["TargetGroupArn"] = {"Fn::Sub": "${Net.Outputs.Web}"}
    assert_finds(template, "W9503")


def test_an_association_need_not_wait_for_another_pairs_rule_or_one_that_follows_it(template):
    action = {"TargetGroupArn": {"Ref": "Other"}}
    rule = {"ListenerArn": {"Ref": "ProductionListener"}, "Actions": [action]}
    template["Resources"]["Rule"] = {"Type": NATIVE_RULE, "Properties": rule}
    assert_finds(template)
    action["TargetGroupArn"] = {"Ref": "BlueTargetGroup"}
    assert_finds(template, "W9503", "W9513")
    template["Resources"]["Rule"]["DependsOn"] = "Association"
    assert_finds(template, "W9503")


def test_a_rolling_service_under_ecs_has_no_pair():
    template = load_template(EXAMPLES / "ecs-blue-green.yaml")
    keep_only(template, "Service", "Listener", "TaskDefinition")
    template["Resources"]["Listener"]["Type"] = NATIVE_LISTENER
    for key in ("ServiceToken", "TargetGroupArns", "ECSService"):
        del properties(template, "Listener")[key]
    del template["Resources"]["TaskDefinition"]["UpdateReplacePolicy"]
    assert_finds(template, "W9503", "W9512")
    properties(template, "Service")["DeploymentConfiguration"]["Strategy"] = "ROLLING"
    assert_finds(template)


def test_a_pipeline_counts_only_for_its_own_group(template):
    pipeline = load_template(RELEASED_EXAMPLES / "pipeline.yaml")["Resources"]["Pipeline"]
    template["Resources"]["Pipeline"] = pipeline
    properties(template, "DeploymentGroup")["DeploymentGroupName"] = "web"
    settings = pipeline["Properties"]["Stages"][1]["Actions"][0]["Configuration"]
    settings["DeploymentGroupName"] = "web"
    assert_finds(template, "W9514")
    settings["DeploymentGroupName"] = "api"
    assert_finds(template)


def test_another_providers_export_may_end_like_ours():
    token = {"Fn::ImportValue": "deployer-ServiceToken"}
    assert_finds(with_provider(token, {"Runtime": "nodejs22.x"}, applicationName="shop", appSpec="{}"))


def add_route(template, kind, **given):
    template["Resources"]["Extra"] = {
        "Type": kind,
        "DependsOn": ["BlueTargetGroup", "GreenTargetGroup"],
        "Properties": given,
    }


def found_rules(template):
    return {finding.split()[0] for finding in findings(template)}


def test_a_route_that_sends_the_pair_no_traffic_need_not_be_moved(template):
    entries = [
        {"TargetGroupArn": {"Ref": "Given"}},
        {"TargetGroupArn": {"Ref": "GreenTargetGroup"}, "Weight": 0},
    ]
    actions = [{"Type": "forward", "ForwardConfig": {"TargetGroups": entries}}]
    add_route(
        template, NATIVE_LISTENER, LoadBalancerArn={"Ref": "LoadBalancer"}, Port=81, DefaultActions=actions
    )
    assert "W9510" not in found_rules(template)
    entries[1]["Weight"] = 1
    assert "W9510" in found_rules(template)

    pair_info(template)["ProdTrafficRoute"]["ListenerArns"].append({"Ref": "Extra"})
    assert any("CodeDeploy moves only one" in each for each in findings(template))


@pytest.mark.parametrize(
    ("given", "is_another"), [("web", True), ("shop-web", False), ({"Ref": "AWS::StackName"}, True)]
)
def test_a_service_name_is_held_against_what_a_sub_can_become(template, given, is_another):
    name = {"Fn::Sub": "${AWS::StackName}-web"}
    properties(template, "Service")["ServiceName"] = name
    properties(template, "ProductionListener")["ECSService"]["ServiceName"] = given
    found = [each for each in findings(template) if each.startswith("W9509 ProductionListener")]
    assert bool(found) == is_another
