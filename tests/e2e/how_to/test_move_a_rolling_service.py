"""The steps of docs/how-to/move-a-rolling-service.md."""

from e2e.deployment.releases import edited
from e2e.how_to.reader import MAY_WRITE_SERVICES, Reader, ref, replaced, with_attributes
from e2e.how_to.templates import PAIR, adopting, all_native, example

GOAL = example("fargate")["Resources"]


def rolling():
    """OldService is behind ProductionListener, in OldTargetGroup."""
    absent = dict.fromkeys(("GreenTargetGroup", "TestListener", "DeploymentGroup", "Application"))
    template = edited(all_native(), absent | {"Service": {"DeploymentController": None}})
    template = with_attributes(template, "ProductionListener", DependsOn=None)
    template = with_attributes(template, "Service", DependsOn="ProductionListener")
    return replaced(template, Service="OldService", BlueTargetGroup="OldTargetGroup")


def test_a_new_service_takes_the_traffic_and_is_then_deployed_blue_green(make_aws, switches):
    reader = Reader(make_aws(switches, provider_parameters=MAY_WRITE_SERVICES), rolling())

    beside = {name: GOAL[name] for name in (*PAIR, "TestListener", "Application")}
    reader.edit(**beside, Service=GOAL["Service"] | {"DependsOn": "TestListener"})
    assert reader.images_behind(reader.stack.ref("TestListener")) == {"web:1"}
    assert "Old" in reader.live_group

    forward = [{"Type": "forward", "TargetGroupArn": ref("BlueTargetGroup")}]
    template = edited(reader.template, {"ProductionListener": {"DefaultActions": forward}})
    reader.update(with_attributes(template, "ProductionListener", DeletionPolicy="Retain"))
    assert "Blue" in reader.live_group

    edits = {"OldService": None, "OldTargetGroup": None, "DeploymentGroup": GOAL["DeploymentGroup"]}
    reader.update(adopting(edited(reader.template, edits), "web", "ProductionListener"))
    reader.edit(WebProductionListener={"AdoptExisting": None})

    for image, colour in (("web:2", "Green"), ("web:3", "Blue")):
        reader.release(image)
        assert colour in reader.live_group
    reader.delete()
