"""The steps of docs/how-to/move-to-another-load-balancer.md."""

import pytest

from e2e.deployment.releases import edited
from e2e.how_to.reader import MAY_WRITE_SERVICES, Reader, replaced, with_attributes
from e2e.how_to.templates import LISTENERS, PAIR, example

PAGE = "move-to-another-load-balancer.md"
FRONT = ("LoadBalancer", *PAIR, *LISTENERS)
FROM_EITHER_GROUP = pytest.mark.parametrize(
    ("live", "switches"), [("blue", "flipped"), ("green", "usual")], indirect=["switches"]
)


def with_new(template, front):
    """Step 1: copies of those resources, and a service of another name behind the copies."""
    names = [name for name in front if name in template["Resources"]]
    moved = replaced(template, **{name: f"New{name}" for name in names})
    service = {"ClusterName": {"Ref": "Cluster"}, "ServiceName": "web2"}
    edits = {f"New{name}": {"ECSService": service} for name in LISTENERS if name in names}
    old = {name: template["Resources"][name] for name in names}
    return edited(moved, edits | old | {"Service": {"ServiceName": "web2"}})


def finish(reader, front):
    """Steps 2 to 4. Until the clients have moved, both listeners must serve."""
    assert reader.serving == {"web:7"}
    reader.listener = reader.stack.ref("NewProductionListener")
    assert reader.serving == {"web:7"}
    reader.cloud.call("ecs", "DeleteService", cluster=reader.stack.ref("Cluster"), service="web", force=True)
    reader.sit_out()
    reader.edit(**{name: None for name in front if name in reader.stack.resources})
    reader.release("web:8")
    reader.delete()


@FROM_EITHER_GROUP
def test_the_custom_service_moves_with_the_image_that_is_live(make_aws, switches, live):
    reader = Reader(make_aws(switches, provider_parameters=MAY_WRITE_SERVICES), example("fargate"))
    reader.make_live(live)
    reader.aws.cloudformation.fail_after("DeploymentGroup")
    reader.refused(with_new(reader.template, FRONT))
    reader.update(with_new(reader.template, FRONT))
    finish(reader, FRONT)


def test_the_service_is_replaced_on_the_same_load_balancer(make_aws):
    reader = Reader(make_aws(provider_parameters=MAY_WRITE_SERVICES), example("fargate"))
    reader.make_live("green")
    ports = {"NewProductionListener": {"Port": 444}, "NewTestListener": {"Port": 8444}}
    reader.update(edited(with_new(reader.template, FRONT[1:]), ports))
    finish(reader, FRONT[1:])


@FROM_EITHER_GROUP
def test_a_native_service_moves_only_with_the_release_that_is_live(make_aws, switches, live):
    reader = Reader(make_aws(switches), example("native-service"))
    reader.make_live(live)
    template = with_attributes(with_new(reader.template, FRONT), "Service", UpdateReplacePolicy="Retain")
    template = replaced(template, InitialTargetGroup="SecondTargetGroup")
    reason = reader.refused(template)
    assert "runs web:7, where the template has web:1" in reason and PAGE in reason

    others = ("TaskDefinition", "Subnets", "SecurityGroup")
    reader.update(replaced(template, **{f"Initial{name}": f"Second{name}" for name in others}), Image="web:7")
    finish(reader, FRONT)


def test_each_shorter_way_is_refused_and_names_the_page(make_aws):
    reader = Reader(make_aws(provider_parameters=MAY_WRITE_SERVICES), example("fargate"))
    reader.make_live("green")
    internal = {"LoadBalancer": {"Scheme": "internal"}}
    for groups in ((), PAIR[:1], PAIR):
        edits = internal | {name: {"Port": 8080} for name in groups}
        assert PAGE in reader.refused(edited(reader.template, edits))
