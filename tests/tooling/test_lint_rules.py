"""Each cfn-lint rule fires on the example once its mistake is made there."""

import json
import subprocess
import sys

import pytest

from localaws.account import EXAMPLES, RELEASED_EXAMPLES
from localaws.stack.template import load_template
from tooling.linting import NATIVE_RULE, RULES, assert_finds, findings, properties


@pytest.fixture
def template():
    return load_template(RELEASED_EXAMPLES / "fargate.yaml")


@pytest.mark.parametrize(
    "path",
    sorted([*EXAMPLES.glob("*.yaml"), *RELEASED_EXAMPLES.glob("*.yaml")]),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_the_examples_are_clean(path):
    assert not findings(load_template(path))


def test_cfn_lint_loads_the_folder_and_points_at_the_line(template, tmp_path):
    properties(template, "Deployment")["Waitfr"] = "Succeeded"
    path = tmp_path / "template.json"
    path.write_text(json.dumps(template, indent=1))
    command = [sys.executable, "-c", "from cfnlint.runner import main; main()", "-f", "json"]
    result = subprocess.run([*command, "-a", RULES, "-t", path], capture_output=True, check=False)
    (match,) = json.loads(result.stdout)
    assert match["Message"] == "Waitfr is not a known property. Did you mean WaitFor?"
    assert "Waitfr" in path.read_text().splitlines()[match["Location"]["Start"]["LineNumber"] - 1]


def test_a_mistake_in_one_branch_of_a_condition(template):
    properties(template, "TestListener")["Port"] = {"Fn::If": ["HasExtraSecurityGroup", 8443, "70000"]}
    assert_finds(template, "E9501 Port.Fn::If[2] must be a whole number from 1 to 65535")


@pytest.mark.parametrize(
    "value",
    [
        {"Fn::GetAtt": "DeploymentGroup.arn"},
        {"Fn::GetAtt": ["DeploymentGroup", "arn"]},
        {"Fn::Sub": "${DeploymentGroup.arn}"},
    ],
)
def test_an_unknown_attribute(template, value):
    template["Outputs"]["Wrong"] = {"Value": value}
    template["Outputs"]["Escaped"] = {"Value": {"Fn::Sub": "${!DeploymentGroup.arn} ${DeploymentGroup}"}}
    assert_finds(template, "E9502 DeploymentGroup has no attribute arn. Did you mean Arn?")


def test_another_providers_type_is_left_alone(template):
    template["Resources"]["Other"] = {"Type": "Custom::Other", "Properties": {"Any": "thing"}}
    template["Outputs"]["Other"] = {"Value": {"Fn::GetAtt": "Other.Any"}}
    assert_finds(template)


@pytest.mark.parametrize(
    "forward",
    [
        {"TargetGroupArn": {"Ref": "GreenTargetGroup"}},
        {"TargetGroupArn": {"Fn::Sub": "${GreenTargetGroup.TargetGroupArn}"}},
        {"ForwardConfig": {"TargetGroups": [{"TargetGroupArn": {"Ref": "GreenTargetGroup"}}]}},
    ],
)
def test_a_native_rule_that_forwards_to_the_pair(template, forward):
    for name, action in (("Rule", forward), ("Unrelated", {"TargetGroupArn": {"Ref": "OtherGroup"}})):
        template["Resources"][name] = {"Type": NATIVE_RULE, "Properties": {"Actions": [action]}}
    template["Resources"]["Rule"]["DependsOn"] = "BlueTargetGroup"
    assert_finds(template, "W9503 Rule forwards to GreenTargetGroup")


def test_a_native_listener_beside_a_group_that_names_the_pair_literally(template):
    resources = template["Resources"]
    template["Resources"] = {
        name: resources[name] for name in ("RedirectListener", "BlueTargetGroup", "DeploymentGroup")
    }
    properties(template, "BlueTargetGroup")["Name"] = "blue"
    properties(template, "RedirectListener")["DefaultActions"] = [
        {"TargetGroupArn": {"Ref": "BlueTargetGroup"}}
    ]
    (pair,) = properties(template, "DeploymentGroup")["LoadBalancerInfo"]["TargetGroupPairInfoList"]
    pair["TargetGroups"] = [{"name": " blue "}, {"name": "green"}]
    assert_finds(template, "W9503 RedirectListener forwards to BlueTargetGroup")


def test_a_task_definition_that_is_a_plain_ref_matters_only_under_codedeploy(template):
    properties(template, "Service")["TaskDefinition"] = {"Ref": "TaskDefinition"}
    assert_finds(template, "W9504 A change of TaskDefinition will fail the update of Service")
    del properties(template, "Service")["DeploymentController"]
    assert_finds(template)


def test_a_service_must_wait_for_its_listener_directly_or_not(template):
    del template["Resources"]["Service"]["DependsOn"]
    assert_finds(template, "W9505 Service may be created before BlueTargetGroup has a load balancer")
    template["Resources"]["InitialSubnets"]["DependsOn"] = "ProductionListener"
    assert_finds(template)


def test_a_target_type_that_does_not_fit_the_network_mode(template):
    del properties(template, "GreenTargetGroup")["TargetType"]
    assert_finds(template, "W9506 GreenTargetGroup has TargetType instance")
    del properties(template, "TaskDefinition")["NetworkMode"]
    assert_finds(template, "W9506 BlueTargetGroup has TargetType ip, but Service uses network mode bridge")
    properties(template, "TaskDefinition")["NetworkMode"] = {"Ref": "Mode"}
    assert_finds(template)


@pytest.mark.parametrize(
    "secret",
    [
        {"Fn::Sub": "{{resolve:secretsmanager:${Secret}:SecretString:key}}"},
        {"Fn::Join": ["", ["{{resolve:secretsmanager:", {"Ref": "Secret"}, ":SecretString:::}}"]]},
    ],
)
def test_a_secret_reference_that_is_put_together(template, secret):
    properties(template, "Deployment")["Description"] = secret
    assert_finds(template, "E9501 Description holds {{resolve:...}}")


def test_a_misspelt_type(template):
    template["Resources"]["Association"]["Type"] = "Custom::TargetGroupAsociation"
    assert_finds(template, "E9507 cfn-bluegreen has no type Custom::TargetGroupAsociation. Did you mean")


@pytest.mark.parametrize("name", [{"Fn::Sub": "${AWS::StackName}-blue"}, {"Ref": "BlueName"}, None])
def test_a_native_listener_whose_group_is_known_by_a_computed_name_or_only_by_the_service(template, name):
    kept = ("RedirectListener", "BlueTargetGroup", "DeploymentGroup" if name else "Service")
    (pair,) = properties(template, "DeploymentGroup")["LoadBalancerInfo"]["TargetGroupPairInfoList"]
    pair["TargetGroups"][0]["Name"] = properties(template, "BlueTargetGroup")["Name"] = name
    properties(template, "RedirectListener")["DefaultActions"] = [
        {"TargetGroupArn": {"Ref": "BlueTargetGroup"}}
    ]
    template["Resources"]["Service"]["DependsOn"] = "RedirectListener"
    template["Resources"] = {each: template["Resources"][each] for each in kept}
    assert_finds(template, "W9503 RedirectListener forwards to BlueTargetGroup")


def test_a_controller_that_a_condition_chooses(template):
    service = properties(template, "Service")
    service["DeploymentController"] = {"Type": {"Fn::If": ["BlueGreen", "CODE_DEPLOY", "ECS"]}}
    service["TaskDefinition"] = {
        "Fn::If": ["BlueGreen", service["TaskDefinition"], {"Ref": "TaskDefinition"}]
    }
    assert_finds(template)
    service["TaskDefinition"] = {"Ref": "TaskDefinition"}
    assert_finds(template, "W9504")


def test_a_service_may_wait_for_its_listener_through_its_metadata(template):
    service = template["Resources"]["Service"]
    del service["DependsOn"]
    service["Metadata"] = {"After": {"Fn::If": ["Https", {"Ref": "ProductionListener"}, ""]}}
    assert_finds(template)


@pytest.mark.parametrize(
    ("given", "ending"),
    [("Waitfr", ". Did you mean WaitFor?"), ("timeout", ". Did you mean TimeoutMinutes?"), ("Colour", "")],
)
def test_only_a_near_property_is_offered(template, given, ending):
    properties(template, "Deployment")[given] = "1"
    assert findings(template) == [f"E9501 {given} is not a known property{ending}"]


def test_no_distant_type_or_attribute_is_offered(template):
    template["Outputs"]["Wrong"] = {"Value": {"Fn::GetAtt": "Deployment.Colour"}}
    template["Resources"]["Association"]["Type"] = "Custom::Initech"
    assert findings(template) == [
        "E9502 Deployment has no attribute Colour",
        "E9507 cfn-bluegreen has no type Custom::Initech",
    ]
