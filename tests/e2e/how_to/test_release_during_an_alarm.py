"""The steps of docs/how-to/release-during-an-alarm.md."""

import pytest

from e2e.deployment.releases import edited
from e2e.how_to.reader import MAY_WRITE_SERVICES, Reader, ref
from e2e.how_to.templates import example


def alarms(*, enabled):
    return {"DeploymentGroup": {"AlarmConfiguration": {"Enabled": enabled, "Alarms": [{"Name": "errors"}]}}}


@pytest.mark.parametrize(
    ("live", "switches"), [("blue", "usual"), ("green", "flipped")], indirect=["switches"]
)
def test_the_alarm_is_set_aside_for_one_release(make_aws, switches, live):
    aws = make_aws(switches, provider_parameters=MAY_WRITE_SERVICES)
    reader = Reader(aws, edited(example("fargate"), alarms(enabled=True)))
    reader.make_live(live)
    firing = aws.cloud.codedeploy.firing_alarms
    firing.add("errors")
    assert "release-during-an-alarm.md" in reader.refused(Image="web:8")
    assert "ALARM_ACTIVE" in reader.refused(edited(reader.template, alarms(enabled=False)), Image="web:8")

    reader.edit(**alarms(enabled=False))
    reader.release("web:8")
    reader.sit_out()
    firing.clear()
    reader.edit(**alarms(enabled=True))

    reader.release("web:9")
    firing.add("errors")
    reader.moves_to("web:8", reader.sit_out)
    firing.clear()
    forced = {"ApplicationName": ref("Application"), "ForceToken": "again"}
    reader.moves_to("web:9", lambda: reader.edit(Service={"Deployment": forced}))
