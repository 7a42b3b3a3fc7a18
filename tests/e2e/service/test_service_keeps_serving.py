"""Histories in which a careless provider would delete a service that serves, or put old code back."""

import copy

import pytest

from e2e.service.shop import CANARY, DONE, ROLLED_BACK, deployment, ref
from e2e.service.test_service_identity import NATIVE, renamed, replace_service

REPLACE = {"LiveImages": "Replace"}


def rename_logical_id(shop, name):
    shop.template = renamed(shop.template, Service=name, **{"Service.Name": f"{name}.Name"})


def test_the_rollback_of_a_refused_rename_leaves_the_retained_service_of_that_name(shop):
    shop.resources["Service"]["DeletionPolicy"] = "Retain"
    retained = shop.apply().service
    resources = copy.deepcopy(shop.resources)
    del shop.resources["Service"], shop.resources["Group"]
    shop.apply()
    shop.resources.update(resources)
    replace_service(shop)
    shop.apply().attempt({"ServiceName": "web"})
    assert (shop.stack.status, retained.status, shop.serving) == (ROLLED_BACK, "ACTIVE", {"web:1"})


@pytest.mark.parametrize("first_type", ["Custom::BlueGreenService", "AWS::ECS::Service"])
def test_a_new_logical_id_with_a_new_pair_does_not_go_back_to_the_templates_image(shop, first_type):
    ours = copy.deepcopy(shop.resources["Service"])
    if first_type == "AWS::ECS::Service":
        shop.edit("Service", NATIVE)
    shop.resources["Service"]["Type"] = first_type
    shop.apply().run_pipeline("web:7")
    shop.resources["Service"] = ours
    replace_service(shop)
    rename_logical_id(shop, "NewService")
    replaced = shop.template
    shop.attempt()
    assert (shop.stack.status, shop.serving) == (ROLLED_BACK, {"web:7"})
    assert "Put the live images in the template" in shop.stack.reason()
    shop.template = replaced
    shop.apply(Image="web:7")
    assert shop.images_behind("NewListener") == {"web:7"}


def test_a_replacement_starts_with_a_hotfix_that_was_under_way(shop):
    shop.apply().start_pipeline("web:hotfix", deploymentConfigName=CANARY)
    replace_service(shop)
    assert shop.apply().images_behind("NewListener") == {"web:hotfix"}


@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_old_picture_of_the_service_keeps_no_old_image(shop, is_replaced):
    shop.apply(deployment(Preflight="Off"), TerminationWaitMinutes=0)
    shop.aws.gateway.remember()
    shop.run_pipeline("web:7")
    if is_replaced:
        replace_service(shop)
    shop.aws.gateway.lag(10, "DescribeServices")
    shop.apply(LogLevel="debug")
    assert shop.images_behind("NewListener" if is_replaced else "Listener") == {"web:7"}


def test_a_renamed_container_keeps_the_pipelines_image(shop):
    shop.apply().run_pipeline("web:7")
    shop.resources["TaskDefinition"]["Properties"]["ContainerDefinitions"][0]["Name"] = "app"
    shop.apply(
        {"LoadBalancers": [{"TargetGroupArn": ref("Blue"), "ContainerName": "app", "ContainerPort": 80}]}
    )
    assert (shop.serving, len(shop.deployments)) == ({"web:7"}, 2)


def test_an_image_that_was_never_deployed_comes_by_the_advice_of_the_warnings(shop):
    shop.apply({"Deployment": None}).apply(Image="web:2")
    shop.apply(deployment())
    assert "with LiveImages: Replace, its images too" in shop.warnings
    shop.apply(deployment(ForceToken="1"))
    assert "runs web:1, where the template has web:2" in shop.warnings
    assert shop.apply(deployment(ForceToken="2", **REPLACE)).serving == {"web:2"}


def test_a_renamed_logical_id_does_not_stop_its_own_release(shop):
    shop.apply(deployment(WaitFor="None", DeploymentConfigName=CANARY)).apply(Image="web:2")
    rename_logical_id(shop, "Other")
    shop.edit("Other", {"AdoptExisting": True})
    shop.apply().sit_out()
    assert shop.serving == {"web:2"}


def test_a_listener_may_be_adopted_before_its_service_while_other_targets_serve(shop):
    listener = copy.deepcopy(shop.resources["Listener"])
    del shop.resources["Service"], shop.resources["Group"]
    shop.edit("Listener", {"ServiceToken": None, "TargetGroupArns": None, "ECSService": None})
    shop.resources["Listener"] |= {
        "Type": "AWS::ElasticLoadBalancingV2::Listener",
        "DeletionPolicy": "Retain",
    }
    shop.apply()
    shop.cloud.call(
        "elbv2", "RegisterTargets", TargetGroupArn=shop.stack.ref("Blue"), Targets=[{"Id": "10.0.0.9"}]
    )
    del shop.resources["Listener"]
    shop.resources["Adopted"] = listener
    shop.edit("Adopted", {"AdoptExisting": True})
    shop.attempt()
    assert shop.stack.status == DONE


def test_a_property_at_the_wrong_level_is_shown_its_place(shop):
    shop.attempt({"Preflight": "Strict"})
    assert "Did you mean Deployment.Preflight?" in shop.reason


def test_strict_sees_a_listener_that_the_same_update_has_just_added(shop):
    shop.apply(deployment(Preflight="Strict"))
    forward = [{"Type": "forward", "TargetGroupArn": ref("Blue")}]
    listener = {
        "LoadBalancerArn": ref("LoadBalancer"),
        "Port": 81,
        "Protocol": "HTTP",
        "DefaultActions": forward,
    }
    shop.resources["Extra"] = {"Type": "AWS::ElasticLoadBalancingV2::Listener", "Properties": listener}
    shop.resources["Service"]["DependsOn"] = ["Listener", "Extra"]
    assert shop.attempt(Image="web:2") == ROLLED_BACK
    assert "will answer 503 after the swap" in shop.reason
