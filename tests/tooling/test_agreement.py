"""The lint rules and the schemas against the runtime's own verdict, from `bootstrap --check`."""

import functools
import json
import subprocess
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from generate import describe
from localaws.account import BOOTSTRAP, EXAMPLES, ROOT
from localaws.stack.template import load_template, stringify
from tooling.linting import findings

SAMPLES = yaml.safe_load(Path(__file__).with_name("samples.yaml").read_text())
ODD_VALUES = ["", None, {"Unknown": []}, " +1.0", 7, False, ["a b", ""]]
INTRINSICS = [{"Ref": "Parameter"}, {"Fn::Sub": "${Parameter}"}]
each_type = pytest.mark.parametrize("name", SAMPLES)


def runtime_accepts(name, properties):
    event = {"ResourceType": f"Custom::{name}", "ResourceProperties": properties}
    check = subprocess.run(
        [BOOTSTRAP, "--check", "-"], input=json.dumps(event), text=True, capture_output=True, check=False
    )
    assert check.returncode == 0 or "Invalid properties" in check.stderr
    return check.returncode == 0


def lint_accepts(name, properties):
    return not findings({"Resources": {"It": {"Type": f"Custom::{name}", "Properties": properties}}})


@functools.cache
def schema(name):
    return Draft202012Validator(json.loads((ROOT / f"templates/schema/{name}.json").read_text()))


def verdicts(name, properties):
    return (
        runtime_accepts(name, properties),
        lint_accepts(name, properties),
        schema(name).is_valid(properties),
    )


def rewritten(value, key=str, scalar=lambda same: same, items=list):
    if isinstance(value, dict):
        return {key(name): rewritten(member, key, scalar, items) for name, member in value.items()}
    if isinstance(value, list):
        return items([rewritten(item, key, scalar, items) for item in value])
    return scalar(value)


def with_each_value_replaced(value, replace):
    """Copies of an object or list, in each of which one value, at any depth, is one that `replace` gives."""
    for place, member in value.items() if isinstance(value, dict) else enumerate(value):
        deeper = with_each_value_replaced(member, replace) if isinstance(member, dict | list) else []
        for replacement in (*replace(member), *deeper):
            changed = value.copy()
            changed[place] = replacement
            yield changed


def test_every_type_has_a_sample():
    assert {f"Custom::{name}" for name in SAMPLES} == {each["name"] for each in describe(BOOTSTRAP)}


@each_type
def test_all_three_accept_untidy_input(name):
    sample = SAMPLES[name]
    for properties in (
        {**sample, "ServiceToken": "arn", "ServiceTimeout": 60},
        stringify(sample),
        rewritten(sample, key=str.lower),
        rewritten(sample, key=lambda key: f" {key.upper()} "),
        rewritten(stringify(sample), scalar=lambda text: f"\u00a0 {text}\n\u200b"),
        rewritten(sample, items=lambda items: items[0] if len(items) == 1 else items),
        rewritten(sample, items=lambda items: ["", *items, {}]),
    ):
        assert verdicts(name, properties) == (True, True, True), properties


@each_type
def test_whatever_the_runtime_accepts_passes(name):
    def oddities(value):
        return [*ODD_VALUES, value.swapcase()] if isinstance(value, str) else ODD_VALUES

    changed = with_each_value_replaced(SAMPLES[name], oddities)
    accepted = [properties for properties in changed if runtime_accepts(name, properties)]
    assert accepted
    for properties in accepted:
        assert lint_accepts(name, properties) and schema(name).is_valid(properties), properties


@each_type
def test_an_intrinsic_passes_anywhere(name):
    def intrinsics(value):
        return [*INTRINSICS, {"Fn::If": ["Condition", value, {"Ref": "AWS::NoValue"}]}]

    transformed = {"Fn::Transform": {"Name": "AWS::Include"}}
    for properties in (transformed, *with_each_value_replaced(SAMPLES[name], intrinsics)):
        assert lint_accepts(name, properties) and schema(name).is_valid(properties), properties


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("EcsDeploymentGroup", {"ApplicationName": " "}),
        ("EcsDeploymentGroup", {"AutoScalingGroups": ["web"]}),
        ("EcsDeploymentGroup", {"ECSServices": [{"ClusterName": "main"}]}),
        ("EcsDeploymentGroup", {"Tags": [{"Key": "k" * 129}]}),
        ("EcsDeployment", {"TaskDefinition": "web"}),
        ("EcsDeployment", {"Hooks": {"BeforeInstal": "check"}}),
        ("EcsDeployment", {"DeployOnCreate": "yes"}),
        ("EcsDeployment", {"Capacity": "Off"}),
        ("TargetGroupAssociation", {"TargetGroupArns": ["blue", ""]}),
        ("TargetGroupAssociation", {"TargetGroupArns": "blue"}),
        ("TargetGroupAssociation", {"TargetGroupArns": ["blue", "green", "red"]}),
        ("BlueGreenService", {"LoadBalancers": []}),
        ("BlueGreenService", {"VolumeConfigurations": [{"Name": "data"}]}),
        ("BlueGreenService", {"Deployment": {"DeploymentGroupName": "web"}}),
        ("InitialValue", {"Value": ["a", "b"]}),
        ("InitialValue", {"Value": "{{resolve:ssm-secure:name}}"}),
        ("BlueGreenListener", {"Port": 65536}),
        ("BlueGreenListenerRule", {"Priority": "1.000"}),
        ("TargetRegistration", {"WaitFor": "Ready"}),
    ],
)
def test_all_three_refuse_a_mistake(name, mistake):
    assert verdicts(name, SAMPLES[name] | mistake) == (False, False, False)


@pytest.mark.parametrize("parent", ["prod", "staging"])
def test_an_arn_must_be_in_the_cluster_or_application_that_is_named_beside_it(parent):
    home = "us-east-1:111122223333"
    group = {
        "ApplicationName": parent,
        "DeploymentGroupName": f"arn:aws:codedeploy:{home}:deploymentgroup:prod/web",
    }
    service = {
        "ClusterName": f"arn:aws:ecs:{home}:cluster/{parent}",
        "ServiceName": f"arn:aws:ecs:{home}:service/prod/web",
    }
    for name, edit in (("EcsDeployment", group), ("TargetGroupAssociation", {"ECSService": service})):
        assert runtime_accepts(name, SAMPLES[name] | edit) == (parent == "prod")


def test_the_length_of_a_name_is_checked_but_not_that_of_its_arn():
    arn = "arn:aws:codedeploy:us-east-1:111122223333:application:"
    for name, is_valid in (("a" * 101, False), (arn + "a" * 100, True)):
        properties = SAMPLES["EcsDeploymentGroup"] | {"ApplicationName": name}
        assert verdicts("EcsDeploymentGroup", properties)[:2] == (is_valid, is_valid)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.stem)
def test_the_examples_fit_the_schemas(path):
    ours = [each for each in load_template(path)["Resources"].values() if each["Type"].startswith("Custom::")]
    assert ours
    for resource in ours:
        schema(resource["Type"].removeprefix("Custom::")).validate(resource["Properties"])


def test_a_plain_ssm_reference_is_left_for_cloudformation_to_resolve():
    properties = SAMPLES["BlueGreenListener"] | {"Port": "{{resolve:ssm:/web/port}}"}
    assert lint_accepts("BlueGreenListener", properties)
    assert schema("BlueGreenListener").is_valid(properties)
