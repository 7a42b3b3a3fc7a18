"""The steps of docs/cdk.md for a stack that is deployed already."""

from cdk.deployer import Deployer
from e2e.how_to.reader import MAY_WRITE_SERVICES

MOVED = ("WebService", "Production", "Test", "Api", "Group")


def release_by_pipeline(shop, image):
    spec = shop.cloud.ecs.definition(shop["WebTask"].physical_id).spec
    copy = {name: spec[name] for name in ("family", "networkMode", "cpu", "memory")}
    containers = [spec["containerDefinitions"][0] | {"image": image}]
    made = shop.cloud.call("ecs", "RegisterTaskDefinition", containerDefinitions=containers, **copy)
    (group,) = shop.cloud.codedeploy.groups
    shop.cloud.start_deployment(*group, made["taskDefinition"]["taskDefinitionArn"])
    shop.sit_out()


def test_a_native_stack_moves_over_while_green_is_live_and_no_stage_can_be_skipped(aws, project):
    shop = Deployer(aws, project)
    shop.create("native")
    release_by_pipeline(shop, "web:7")
    shop.watch("web:7", "Production", "Api")
    before = [shop[each].physical_id for each in MOVED], shop.tasks

    assert "Deploy with Migration.RETAIN first" in shop.refused("native-adopt")
    assert "AdoptExisting" in shop.refused("native-moved")
    shop.update("native-retain")
    assert "AdoptExisting" in shop.refused("native-moved")
    aws.cloudformation.fail_after(shop["Group"].logical_id + "BlueGreen")
    shop.refused("native-adopt")
    shop.update("native-adopt")
    shop.update("native-moved")
    assert all(shop[each].is_custom for each in MOVED)
    assert "Description" not in shop.stack.template
    assert ([shop[each].physical_id for each in MOVED], shop.tasks) == before
    assert "Deploy with Migration.RETAIN first" in shop.refused("native-adopt")

    shop.update("native-edited")
    live = aws.cloud.ecs.services()[0].primary.definition.containers[0]
    assert (live["image"], live["environment"][0]["value"]) == ("web:7", "debug")
    shop.release("native-released", "web:8")
    shop.destroy()


def test_a_rolling_service_gives_way_to_a_new_one(make_aws, project):
    shop = Deployer(make_aws(provider_parameters=MAY_WRITE_SERVICES), project)
    shop.create("rolling")
    shop.watch("web:1", "Production")
    for step in (1, 2, 3, 4):
        shop.update(f"rolling-{step}")
    shop.release("rolling-released", "web:2")
    shop.destroy()
