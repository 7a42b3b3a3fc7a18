"""Each warning's advice, once followed, leaves cfn-lint quiet with all of its own rules."""

import copy
import re

import pytest

from localaws.account import EXAMPLES, RELEASED_EXAMPLES
from localaws.stack.template import load_template
from tooling.linting import NATIVE_LISTENER, NATIVE_RULE, all_findings, assert_finds, properties

TOKEN = {"Fn::ImportValue": "cfn-bluegreen-ServiceToken"}
OUR_MEMBERS = ("ServiceToken", "TargetGroupArns", "ECSService")


@pytest.fixture
def template():
    example = load_template(EXAMPLES / "native-service.yaml")
    del example["Outputs"]
    return example


@pytest.fixture
def ecs_template():
    example = load_template(EXAMPLES / "ecs-blue-green.yaml")
    del example["Outputs"]
    return example


def make_native(resource, native_type):
    """Returns the properties that only our type has."""
    resource["Type"] = native_type
    return {key: resource["Properties"].pop(key) for key in OUR_MEMBERS}


def add_rule(template, name, listener):
    listeners = properties(template, listener)
    template["Resources"][name] = {
        "Type": "Custom::BlueGreenListenerRule",
        "Properties": {
            "ListenerArn": {"Ref": listener},
            "Priority": len(template["Resources"]),
            "Conditions": [{"Field": "path-pattern", "Values": ["/api/*"]}],
            "Actions": copy.deepcopy(listeners["DefaultActions"]),
            **{key: listeners[key] for key in OUR_MEMBERS},
        },
    }
    return template["Resources"][name]


def add_condition(template, name):
    template["Parameters"][name] = {"Type": "String"}
    template.setdefault("Conditions", {})[name] = {"Fn::Equals": [{"Ref": name}, "yes"]}


def add_as_advised(resource, finding):
    """Pastes the YAML that a message ends with."""
    advised = load_template(re.search(r"[Aa]dd ((DependsOn|Metadata): .*)", finding)[1] + "\n")
    assert not advised.keys() & resource.keys()
    resource.update(advised)


def hold_initial_value(template, name, value):
    given = {"ServiceToken": TOKEN, "Value": value}
    template["Resources"][name] = {"Type": "Custom::InitialValue", "Properties": given}
    return {"Ref": name}


def test_a_native_listener_that_stays_native_and_then_moves(template):
    listener = template["Resources"]["ProductionListener"]
    ours = make_native(listener, NATIVE_LISTENER)
    _, in_use = assert_finds(template, "W9503 ProductionListener", "W9511 After a deployment")
    add_as_advised(listener, in_use)
    listener["Metadata"] = {"cfn-lint": {"config": {"ignore_checks": ["W9503"]}}}
    assert listener["DependsOn"] == "GreenTargetGroup" and not all_findings(template)

    (native,) = assert_finds(template, "W9503")
    assert "Use Custom::BlueGreenListener, without DependsOn: GreenTargetGroup." in native
    listener["Type"] = "Custom::BlueGreenListener"
    listener["Properties"] |= ours
    del listener["Metadata"]
    assert [each[:5] for each in all_findings(template)] == ["W3005"]
    del listener["DependsOn"]
    assert not all_findings(template)


def test_a_group_that_depends_on_its_native_listener(template):
    listener, green = (template["Resources"][each] for each in ("ProductionListener", "GreenTargetGroup"))
    make_native(listener, NATIVE_LISTENER)
    green["DependsOn"] = "ProductionListener"
    _, in_use = assert_finds(template, "W9503", "W9511")
    assert "Stop GreenTargetGroup from depending on ProductionListener, then add" in in_use
    del green["DependsOn"]
    add_as_advised(listener, in_use)
    assert [each[:5] for each in all_findings(template)] == ["W9503"]


def test_a_native_rule_under_ecs(ecs_template):
    rule = add_rule(ecs_template, "Rule", "Listener")
    ours = make_native(rule, NATIVE_RULE)
    (balancer,) = properties(ecs_template, "Service")["LoadBalancers"]
    balancer["AdvancedConfiguration"]["ProductionListenerRule"] = {"Ref": "Rule"}
    native, _ = assert_finds(ecs_template, "W9503 Rule forwards to Blue", "W9510 ECS does not move Listener")
    assert "Use Custom::BlueGreenListenerRule." in native
    rule["Type"] = "Custom::BlueGreenListenerRule"
    rule["Properties"] |= ours
    everything = copy.deepcopy(ecs_template)
    properties(everything, "Rule")["Conditions"][0]["Values"] = ["/*"]
    assert_finds(everything)
    refusal = {"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": "404"}}
    properties(ecs_template, "Listener")["DefaultActions"] = [refusal]
    assert not all_findings(ecs_template)


@pytest.mark.parametrize("remedy", ["InitialValue", "BlueGreenService"])
def test_values_that_can_change(template, remedy):
    template["Parameters"]["Count"] = {"Type": "Number"}
    service = properties(template, "Service")
    network = service["NetworkConfiguration"]["AwsvpcConfiguration"]
    service |= {"TaskDefinition": {"Ref": "TaskDefinition"}, "DesiredCount": {"Ref": "Count"}}
    network["Subnets"] = {"Ref": "SubnetIds"}
    found = assert_finds(
        template, "W9504 A change of TaskDefinition", "W9508 A change of Count", "W9508 A change of SubnetIds"
    )
    assert all(f"Custom::{remedy}" in each for each in found)
    if remedy == "InitialValue":
        for key in ("TaskDefinition", "DesiredCount"):
            service[key] = hold_initial_value(template, f"First{key}", service[key])
        subnets = hold_initial_value(template, "FirstSubnets", {"Fn::Join": [",", network["Subnets"]]})
        network["Subnets"] = {"Fn::Split": [",", subnets]}
    else:
        template["Resources"]["Service"]["Type"] = "Custom::BlueGreenService"
        service["ServiceToken"] = TOKEN
    assert not all_findings(template)


@pytest.mark.parametrize("is_conditional", [False, True])
def test_a_service_and_an_association_that_do_not_wait(template, is_conditional):
    resources = template["Resources"]
    rule = add_rule(template, "Rule", "ProductionListener")
    listener = properties(template, "ProductionListener")
    listener["DefaultActions"] = [{"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": "404"}}]
    resources["Association"] = {
        "Type": "Custom::TargetGroupAssociation",
        "Properties": {key: listener[key] for key in OUR_MEMBERS},
    }
    properties(template, "Association")["ListenerArns"] = [{"Ref": "ProductionListener"}]
    del resources["Service"]["DependsOn"]
    if is_conditional:
        add_condition(template, "HasRule")
        rule["Condition"] = "HasRule"
    found = assert_finds(template, "W9505 Service may be created", "W9513 Association may run before Rule")
    for name, finding in zip(("Service", "Association"), found, strict=True):
        add_as_advised(resources[name], finding)
    assert not all_findings(template)


def test_mistakes_around_a_blue_green_service():
    template = load_template(EXAMPLES / "pipeline.yaml")
    service, definition = (template["Resources"][each] for each in ("Service", "TaskDefinition"))
    del service["DependsOn"], definition["UpdateReplacePolicy"], definition["DeletionPolicy"]
    del properties(template, "GreenTargetGroup")["TargetType"]
    service["Properties"]["ServiceName"] = "shop"
    order, kind, name, policy = assert_finds(
        template,
        "W9505 Service",
        "W9506 GreenTargetGroup",
        "W9509 ProductionListener names the service web, but its target groups belong to Service",
        "W9512 An update of TaskDefinition",
    )
    add_as_advised(service, order)
    properties(template, "GreenTargetGroup")["TargetType"] = kind.rpartition("needs ")[2]
    assert name.endswith("Write the ServiceName that Service has")
    properties(template, "ProductionListener")["ECSService"]["ServiceName"] = "shop"
    definition |= re.findall(r"(\w+Policy): (\w+)", policy)
    assert not all_findings(template)


def test_a_service_whose_name_is_generated(template):
    del properties(template, "Service")["ServiceName"]
    (finding,) = assert_finds(template, "W9509 ProductionListener names the service web")
    assert "write the name that CloudFormation gave it. Otherwise give it this ServiceName" in finding
    properties(template, "ProductionListener")["ECSService"]["ServiceName"] = "shop-Service-1A2B3C4D5E6F"
    assert not all_findings(template)


@pytest.mark.parametrize("remedy", ["redirect", "TestTrafficRoute"])
def test_a_second_listener(template, remedy):
    template["Resources"]["Second"] = copy.deepcopy(template["Resources"]["ProductionListener"])
    properties(template, "Second")["Port"] = 8080
    group = properties(template, "DeploymentGroup")
    group["Preflight"] = "Strict"
    (finding,) = assert_finds(template, "W9510 DeploymentGroup does not move Second")
    assert remedy in finding and "Preflight: Strict refuses" in finding
    if remedy == "redirect":
        redirect = {"Type": "redirect", "RedirectConfig": {"Port": "80", "StatusCode": "HTTP_301"}}
        properties(template, "Second")["DefaultActions"] = [redirect]
    else:
        group["LoadBalancerInfo"]["TargetGroupPairInfoList"][0][remedy] = {
            "ListenerArns": [{"Ref": "Second"}]
        }
    assert not all_findings(template)


@pytest.mark.parametrize("choice", ["Keep", "Replace"])
def test_a_deployment_beside_a_pipeline(template, choice):
    with_pipeline = load_template(RELEASED_EXAMPLES / "pipeline.yaml")
    with_pipeline["Resources"]["Deployment"] = template["Resources"]["Deployment"]
    (finding,) = assert_finds(with_pipeline, "W9514 Pipeline releases to the same deployment group")
    assert f"LiveImages: {choice}" in finding
    properties(with_pipeline, "Deployment")["LiveImages"] = choice
    assert not all_findings(with_pipeline)
