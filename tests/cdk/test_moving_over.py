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
    assert "with no migration if ADOPT is deployed already" in shop.refused("native-adopt")

    shop.update("native-edited")
    live = aws.cloud.ecs.services()[0].primary.definition.containers[0]
    assert (live["image"], live["environment"][0]["value"]) == ("web:7", "debug")
    shop.release("native-released", "web:8")
    shop.destroy()


def test_a_login_moves_over_and_nothing_is_adopted_that_was_not_retained(make_aws, project):
    shop = Deployer(make_aws(provider_parameters=MAY_WRITE_SERVICES), project)
    shop.create("native-login")
    release_by_pipeline(shop, "web:7")
    shop.watch("web:7", "LoadBalancerHttpsAdminRule")

    shop.update("native-login-retain")
    assert "Deploy with Migration.RETAIN first" in shop.refused("native-login-adopt-more")
    shop.update("native-login-adopt")
    shop.update("native-login-moved")
    login, _ = shop.cloud.elbv2.route(shop["LoadBalancerHttpsAdminRule"].physical_id).actions
    assert login["AuthenticateOidcConfig"]["ClientSecret"] == "s3cret"
    shop.destroy()


def make_group_by_hand(shop):
    name = {"applicationName": "by-hand", "deploymentGroupName": "web"}
    (service,) = (each for each in shop.cloud.ecs.services() if each.arn == shop["WebService"].physical_id)
    pair = {
        "targetGroups": [
            {"name": shop[each].attribute("TargetGroupName")} for each in ("WebBlue", "WebGreen")
        ],
        "prodTrafficRoute": {"listenerArns": [shop["Production"].physical_id]},
    }
    shop.cloud.call("codedeploy", "CreateApplication", applicationName="by-hand", computePlatform="ECS")
    shop.cloud.call(
        "codedeploy",
        "CreateDeploymentGroup",
        **name,
        serviceRoleArn="arn:aws:iam::111122223333:role/codedeploy",
        deploymentStyle={"deploymentType": "BLUE_GREEN", "deploymentOption": "WITH_TRAFFIC_CONTROL"},
        blueGreenDeploymentConfiguration={
            "terminateBlueInstancesOnDeploymentSuccess": {"action": "TERMINATE"},
            "deploymentReadyOption": {"actionOnTimeout": "CONTINUE_DEPLOYMENT"},
        },
        ecsServices=[{"clusterName": shop["Cluster"].physical_id, "serviceName": service.name}],
        loadBalancerInfo={"targetGroupPairInfoList": [pair]},
    )
    return name


def test_a_rolling_service_gives_way_to_a_new_one_and_so_does_a_group_from_outside_the_stack(
    make_aws, project
):
    shop = Deployer(make_aws(provider_parameters=MAY_WRITE_SERVICES), project)
    shop.create("rolling")
    shop.watch("web:1", "Production")
    shop.update("rolling-1")
    shop.update("rolling-2")
    outside_group = make_group_by_hand(shop)
    assert "Remove that one" in shop.refused("rolling-3")
    shop.cloud.call("codedeploy", "DeleteDeploymentGroup", **outside_group)
    shop.cloud.call("codedeploy", "DeleteApplication", applicationName="by-hand")
    shop.update("rolling-3")
    shop.update("rolling-4")
    shop.release("rolling-released", "web:2")
    shop.destroy()
