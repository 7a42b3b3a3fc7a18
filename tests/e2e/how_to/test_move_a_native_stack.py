"""The steps of docs/how-to/move-a-native-stack.md, with the service."""

import json
import os
import subprocess

import pytest
import yaml

from e2e.deployment.releases import edited
from e2e.how_to.reader import MAY_WRITE_SERVICES, Reader, replaced, with_attributes
from e2e.how_to.templates import LISTENERS, MOVED, adopting, all_native
from localaws.account import RELEASED_EXAMPLES, ROOT
from localaws.user import UserEndpoint
from localaws.user.stack_api import StackApi
from tooling.markdown import CODE_BLOCK

PAGE = ROOT / "docs/how-to/move-a-native-stack.md"
ADOPTED = [f"Web{name}" for name in MOVED]


def move_over(reader, name):
    reader.update(with_attributes(reader.template, *MOVED, DeletionPolicy="Retain"))
    reader.aws.cloudformation.fail_after("WebDeploymentGroup")
    reader.refused(adopting(reader.template, name, *MOVED))
    reader.update(adopting(reader.template, name, *MOVED))
    reader.edit(**{each: {"AdoptExisting": None} for each in ADOPTED})


def move_back(reader, name):
    imported = [*LISTENERS, "Service"]
    arns = {each: reader.stack.ref(f"Web{each}") for each in imported}
    primary = reader.cloud.ecs.services()[0].primary
    live = "GreenTargetGroup" if "Green" in reader.live_group else "BlueTargetGroup"

    reader.update(with_attributes(reader.template, *ADOPTED[:-1], DeletionPolicy="Retain"))
    reader.edit(**dict.fromkeys(ADOPTED))

    native = all_native()
    resources = native["Resources"]
    for each in imported:
        resources[each] = replaced(resources[each], BlueTargetGroup=live)
    resources["Service"]["Properties"] |= {"ServiceName": name, "TaskDefinition": primary.definition.arn}
    resources["DeploymentGroup"]["Properties"]["ECSServices"][0]["ServiceName"] = name
    returning = {each: resources[each] | {"DeletionPolicy": "Retain"} for each in imported}
    reader.stack.import_resources(edited(reader.template, returning), **arns)
    reader.update(native)


@pytest.mark.parametrize(
    ("live", "switches"), [("blue", "flipped"), ("green", "usual")], indirect=["switches"]
)
def test_over_and_back_without_restarting_a_task(make_aws, switches, live):
    reader = Reader(make_aws(switches, provider_parameters=MAY_WRITE_SERVICES), all_native())
    reader.make_live(live)
    name, tasks = reader.stack.attribute("Service", "Name"), reader.tasks
    ids = [reader.stack.ref(each) for each in MOVED]
    move_over(reader, name)
    assert ([reader.stack.ref(each) for each in ADOPTED], reader.tasks) == (ids, tasks)

    reader.update(LogLevel="debug", DesiredCount=3)
    reader.release("web:8")
    reader.sit_out()
    tasks = reader.tasks
    assert len(tasks) == 3
    move_back(reader, name)
    assert reader.tasks == tasks
    reader.run_pipeline("web:9")
    reader.delete()


def test_a_stack_with_initial_values_and_a_deployment_resource_moves_its_service(make_aws):
    reader = Reader(make_aws(provider_parameters=MAY_WRITE_SERVICES), RELEASED_EXAMPLES / "fargate.yaml")
    reader.release("web:2")
    reader.sit_out()
    tasks, group = reader.tasks, reader.stack.ref("DeploymentGroup")
    reader.update(with_attributes(reader.template, "Service", DeletionPolicy="Retain"))

    template = reader.template
    del template["Outputs"]
    deployment = template["Resources"]["Deployment"]["Properties"]
    release = {name: deployment[name] for name in ("TaskDefinition", "NetworkConfiguration")}
    gone = dict.fromkeys(
        ["Deployment", *(name for name in template["Resources"] if name.startswith("Initial"))]
    )
    reader.update(adopting(edited(template, gone | {"Service": release}), "web", "Service"))
    assert (reader.tasks, reader.stack.ref("DeploymentGroup")) == (tasks, group)
    reader.edit(WebService={"AdoptExisting": None})
    reader.release("web:3")
    reader.delete()


@pytest.mark.parametrize("live", ["blue", "green"])
def test_whoever_skips_retain_loses_the_service_and_gets_it_back(make_aws, live):
    reader = Reader(make_aws(provider_parameters=MAY_WRITE_SERVICES), all_native())
    reader.make_live(live)
    reader.allowed = set()
    reader.update(adopting(reader.template, reader.stack.attribute("Service", "Name"), *MOVED))
    assert "DeletionPolicy: Retain" in reader.stack.attribute("WebService", "Warnings")
    assert reader.tasks == set()

    reader.update(
        edited(reader.template, {each: {"ServiceTimeout": 3000} for each in ADOPTED}), Image="web:7"
    )
    assert reader.images_behind(reader.stack.ref("WebProductionListener")) == {"web:7"}


@pytest.mark.parametrize(("position", "write"), [(0, yaml.safe_dump), (1, json.dumps)], ids=["YAML", "JSON"])
def test_the_pages_command_shows_which_resources_are_retained(make_aws, monkeypatch, position, write):
    aws = make_aws()
    template = with_attributes(all_native(), "Service", "ProductionListener", DeletionPolicy="Retain")
    stack = aws.create_stack(template, "shop", Image="web:1")
    reply = {"TemplateBody": write(stack.template)}
    monkeypatch.setattr(StackApi, "get_template", lambda *_: reply, raising=False)
    command = [code for _, code in CODE_BLOCK.findall(PAGE.read_text()) if "get-template" in code][position]
    with UserEndpoint(aws) as user:
        shown = subprocess.check_output(["sh", "-c", command], env=os.environ | user.environment(), text=True)
    if write is json.dumps:
        assert json.loads(shown) == ["Retain", "Retain", None]
    else:
        assert "Service:" in shown and "ProductionListener:" in shown and "DeploymentGroup:" not in shown
