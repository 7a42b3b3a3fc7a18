"""docs/leaving-codedeploy.md, played with the page's own snippets."""

import json
from string import Template

import pytest

from e2e.commands.terminal import Terminal
from e2e.deployment.releases import edited
from e2e.how_to.reader import MAY_WRITE_SERVICES, Reader, ref, with_attributes
from localaws.account import EXAMPLES, RELEASED_EXAMPLES, ROOT, SURROUNDINGS
from localaws.stack.template import load_template
from localaws.switches import FLIPPED, USUAL
from tooling.markdown import CODE_BLOCK

PAGE = ROOT / "docs/leaving-codedeploy.md"
PREPARATION, UPDATE_SERVICE, IMPORTED = (code for _, code in CODE_BLOCK.findall(PAGE.read_text()))
LISTENERS = ("ProductionListener", "TestListener")
STARTS = {"native": RELEASED_EXAMPLES / "fargate.yaml", "custom": EXAMPLES / "fargate.yaml"}


def prepared(template):
    added = load_template(PREPARATION)
    role = load_template(EXAMPLES / "ecs-blue-green.yaml")["Resources"]["LoadBalancingRole"]
    template = edited(template, {name: {"ServiceTimeout": 3000} for name in LISTENERS})
    template["Resources"] |= added["Resources"] | {"LoadBalancingRole": role}
    return with_attributes(template | {"Outputs": added["Outputs"]}, "Service", DeletionPolicy="Retain")


def without_the_service(template):
    leaving = (
        "AWS::ECS::Service",
        "Custom::BlueGreenService",
        "Custom::EcsDeployment",
        "Custom::InitialValue",
    )
    resources = {name: each for name, each in template["Resources"].items() if each["Type"] not in leaving}
    text = json.dumps(template | {"Resources": resources})
    for reference, name in (
        (json.dumps({"Fn::GetAtt": "Service.Name"}), '"web"'),
        ("${Service.Name}", "web"),
    ):
        text = text.replace(reference, name)
    return load_template(text)


@pytest.mark.parametrize(
    ("start", "colour", "switches"),
    [
        ("native", "blue", USUAL),
        ("native", "green", FLIPPED),
        ("custom", "green", USUAL),
        ("custom", "blue", FLIPPED),
    ],
    ids=["native-blue", "native-green", "custom-green", "custom-blue"],
)
def test_a_service_moves_to_ecs_with_its_traffic_and_its_release(make_aws, tmp_path, start, colour, switches):
    aws = make_aws(switches, provider_parameters=MAY_WRITE_SERVICES)
    reader, terminal = Reader(aws, STARTS[start]), Terminal(aws, tmp_path)
    stack = reader.stack
    reader.make_live(colour)

    def status():
        result = terminal.run(f"cfn-bluegreen status --cluster {stack.ref('Cluster')} --service web --json")
        assert result.status == 0, result
        return result.json

    reader.update(prepared(reader.template))
    tasks = reader.tasks
    reader.update(without_the_service(reader.template))
    assert reader.tasks == tasks

    values = {
        **status(),
        **stack.outputs,
        "Cluster": stack.ref("Cluster"),
        "Subnet": SURROUNDINGS["SubnetIds"].split(",")[0],
        "SecurityGroup": stack.ref("TaskSecurityGroup"),
    }
    aws.cloud.call("ecs", "UpdateService", **json.loads(Template(UPDATE_SERVICE).substitute(values)))
    service = aws.cloud.ecs.service(stack.ref("Cluster"), "web")
    while service.is_deploying:
        if not aws.cloud.tick():
            aws.clock.advance(301)
        assert reader.serving == {"web:7"}
    assert status()["Deployment"]["Status"] == "SUCCESSFUL"
    assert colour not in reader.live_group.lower()

    imported = load_template(Template(IMPORTED).substitute(values))
    stack.import_resources(edited(reader.template, imported), Service=service.arn)

    network = {
        "Subnets": ref("SubnetIds"),
        "SecurityGroups": [ref("TaskSecurityGroup")],
        "AssignPublicIp": "ENABLED",
    }
    references = {
        "TaskDefinition": ref("TaskDefinition"),
        "NetworkConfiguration": {"AwsvpcConfiguration": network},
    }
    reader.moves_to(
        "web:8", lambda: reader.update(edited(reader.template, {"Service": references}), Image="web:8")
    )
    reader.edit(DeploymentGroup=None, Application=None, CodeDeployRole=None, Association=None)

    reader.sit_out()
    reader.release("web:9")
    reader.sit_out()
    reader.update(CertificateArn=SURROUNDINGS["CertificateArn"] + "-renewed")
    assert reader.images_behind(stack.ref("TestListener")) == {"web:9"}
    assert [stack.attribute(name, "Warnings") for name in LISTENERS] == ["", ""]
    assert status()["Findings"] == []
    reader.delete()
