"""The steps of docs/how-to/replace-the-target-groups.md."""

import pytest

from e2e.deployment.releases import edited
from e2e.how_to.reader import MAY_WRITE_SERVICES, OURS, Reader, ref
from e2e.how_to.templates import PAIR, example
from localaws.account import RELEASED_EXAMPLES

FROM_EITHER_GROUP = pytest.mark.parametrize(
    ("live", "switches"), [("blue", "usual"), ("green", "flipped")], indirect=["switches"]
)
NEW_PORT = {"Port": 8080}


def replace_both(reader, colour, deploy):
    before = {reader.stack.ref(name) for name in PAIR}
    live, idle = PAIR if colour == "blue" else reversed(PAIR)
    assert "replace-the-target-groups.md" in reader.refused(
        edited(reader.template, dict.fromkeys(PAIR, NEW_PORT))
    )

    reader.edit(**{idle: NEW_PORT})
    reader.edit(**deploy)
    reader.edit(**{live: NEW_PORT})
    assert not before & reader.cloud.elbv2.target_groups.keys()
    reader.release("web:8")
    assert reader.live_group == reader.stack.attribute(live, "TargetGroupName")
    reader.delete()


@FROM_EITHER_GROUP
def test_under_the_custom_service(make_aws, switches, live):
    reader = Reader(make_aws(switches, provider_parameters=MAY_WRITE_SERVICES), example("fargate"))
    reader.make_live(live)
    forced = {"ApplicationName": ref("Application"), "ForceToken": "new-groups"}
    replace_both(reader, live, {"Service": {"Deployment": forced}})


@FROM_EITHER_GROUP
def test_under_a_native_service_that_is_first_given_an_initial_value(make_aws, switches, live):
    aws = make_aws(switches, provider_parameters=MAY_WRITE_SERVICES)
    reader = Reader(aws, RELEASED_EXAMPLES / "fargate.yaml")
    reader.make_live(live)
    initial = {"Type": "Custom::InitialValue", "Properties": OURS | {"Value": ref("BlueTargetGroup")}}
    balancers = [{"TargetGroupArn": ref("InitialTargetGroup"), "ContainerName": "web", "ContainerPort": 80}]
    reader.edit(InitialTargetGroup=initial, Service={"LoadBalancers": balancers})
    replace_both(reader, live, {"Deployment": {"ForceToken": "new-groups", "LiveImages": "Keep"}})
