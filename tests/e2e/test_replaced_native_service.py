"""A native service that is replaced starts over with its first release. That must never take the traffic."""

import pytest

from e2e.deployment.releases import edited
from e2e.how_to.reader import Reader
from e2e.how_to.templates import adopting, all_native
from localaws.account import RELEASED_EXAMPLES
from localaws.stack.template import load_template

FARGATE = load_template(RELEASED_EXAMPLES / "fargate.yaml")
COLOURS = pytest.mark.parametrize("live", ["blue", "green"])


@COLOURS
def test_a_new_name_is_refused_before_the_service_is_made(make_aws, live):
    reader = Reader(make_aws(), FARGATE)
    reader.make_live(live)
    names = {"ClusterName": {"Ref": "Cluster"}, "ServiceName": "web2"}
    edits = {name: {"ECSService": names} for name in ("ProductionListener", "TestListener", "Association")}
    reason = reader.refused(edited(FARGATE, edits | {"Service": {"ServiceName": "web2"}}))
    assert "which would start over in it" in reason and "move-to-another-load-balancer.md" in reason
    assert [service.name for service in reader.cloud.ecs.services()] == ["web"]


@pytest.mark.parametrize(("live", "cause"), [("blue", "not with its release"), ("green", "would start over")])
def test_the_group_refuses_a_replacement_of_which_no_listener_has_heard(make_aws, live, cause):
    reader = Reader(make_aws(), FARGATE)
    reader.make_live(live)
    if live == "blue":
        reader.allowed.add(
            "web:1"
        )  # The new service shares the live group before the provider gets any event.
    assert cause in reader.refused(edited(FARGATE, {"Service": {"ServiceName": "web2"}}))
    assert reader.serving == {"web:7"}


@COLOURS
def test_naming_the_service_while_a_listener_is_adopted_is_refused(make_aws, live):
    reader = Reader(make_aws(), all_native(retained=True))
    reader.make_live(live)
    template = edited(
        adopting(reader.template, "web", "ProductionListener"), {"Service": {"ServiceName": "web"}}
    )
    assert "even a generated one" in reader.refused(template)
    assert len(reader.cloud.ecs.services()) == 1

    generated = reader.stack.attribute("Service", "Name")
    reader.update(adopting(reader.template, generated, "ProductionListener"))
