"""Which service a resource has: replacements, adoption, and what is never deleted."""

import json

import pytest

from e2e.service.shop import DONE, ROLLED_BACK, starts_in, tags

NATIVE = {"ServiceToken": None, "Deployment": None, "DeploymentController": {"Type": "CODE_DEPLOY"}}


def renamed(resource, **names):
    text = json.dumps(resource)
    for old, new in names.items():
        text = text.replace(f'"{old}"', f'"{new}"')
    return json.loads(text)


def replace_service(shop):
    """As a refusal advises: another name, and a new pair on a listener of its own."""
    names = {"Blue": "Red", "Green": "Gold", "blue": "red", "green": "gold", "Listener": "NewListener"}
    for name in ("Blue", "Green", "Listener", "Service", "Group"):
        shop.resources[names.get(name, name)] = renamed(shop.resources[name], **names)
    shop.edit("NewListener", {"Port": 8080, "ECSService": {"ClusterName": "main", "ServiceName": "web2"}})
    shop.edit("Service", {"ServiceName": "web2"})


def close_old_listener(shop):
    gone = [{"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": "410"}}]
    shop.cloud.call("elbv2", "ModifyListener", ListenerArn=shop.stack.ref("Listener"), DefaultActions=gone)


def move_over(shop, edit=None):
    """Leaves a deployed native service, and a template in which a custom one adopts it."""
    custom = json.loads(json.dumps(shop.resources["Service"]))
    shop.edit("Service", NATIVE)
    shop.resources["Service"] |= {"Type": "AWS::ECS::Service", "DeletionPolicy": "Retain"}
    shop.template = renamed(shop.template, Service="Native", **{"Service.Name": "Native.Name"})
    shop.apply().run_pipeline("web:pipeline")
    shop.template = renamed(shop.template, Native="Service", **{"Native.Name": "Service.Name"})
    shop.resources["Service"] = custom
    shop.edit("Service", {"AdoptExisting": True} | (edit or {}))


@pytest.mark.parametrize("has_deployment", [True, False])
def test_another_name_inside_the_pair_is_refused_from_either_group(either_shop, has_deployment):
    shop = either_shop.apply({} if has_deployment else {"Deployment": None})
    for image in ("web:2", "web:3"):
        for group in ("Blue", "Green"):
            reason = shop.refusal({"ServiceName": "web2"} | starts_in(group))
            assert "a new pair of target groups" in reason or "on no load balancer" in reason
        shop.run_pipeline(image)


@pytest.mark.parametrize(
    "edit", [{}, {"TaskDefinition": "web", "Deployment": None}], ids=["revision", "family"]
)
def test_a_replacement_keeps_the_live_image_and_leaves_an_old_service_that_has_traffic(either_shop, edit):
    shop = either_shop.apply(edit)
    shop.run_pipeline("web:pipeline")
    replace_service(shop)
    shop.apply(LogLevel="debug")
    assert shop.stack.ref("Service").endswith("/web2")
    assert shop.serving == shop.images_behind("NewListener") == {"web:pipeline"}
    assert "aws ecs delete-service --cluster main --service web --force" in shop.warnings
    assert shop.service.tags == {}
    if not edit:
        assert shop.apply(Image="web:2").images_behind("NewListener") == {"web:2"}


def test_a_replaced_service_without_traffic_is_deleted(shop):
    old = shop.apply().service
    replace_service(shop)
    close_old_listener(shop)
    shop.apply(Image="web:2")
    assert (old.status, shop.images_behind("NewListener"), shop.warnings) == ("INACTIVE", {"web:2"}, "")


@pytest.mark.parametrize("failure", ["crash", "later resource"])
def test_a_replacement_that_fails_leaves_only_the_old_service_which_can_still_be_deleted(shop, failure):
    shop.apply()
    replace_service(shop)
    if failure == "crash":
        shop.cloud.ecs.crash_image("web:2")
    else:
        shop.aws.cloudformation.fail_after("Service")
    assert shop.attempt(Image="web:2") == ROLLED_BACK
    assert (shop.serving, shop.cloud.ecs.find_service("main", "web2")) == ({"web:1"}, None)

    del shop.resources["Service"], shop.resources["Group"]
    assert shop.apply().cloud.ecs.find_service("main", "web") is None


@pytest.mark.parametrize("policy", ["Delete", "Retain"])
def test_going_back_to_a_service_that_was_left_running_is_an_adoption(shop, policy):
    shop.resources["Service"]["UpdateReplacePolicy"] = policy
    first = shop.apply().stack.template["Resources"]
    replace_service(shop)
    shop.apply(Image="web:2")
    if policy == "Retain":
        close_old_listener(shop)
    tasks = shop.tasks

    shop.resources["Service"] = first["Service"]
    assert "AdoptExisting" in shop.refusal()
    shop.resources["Service"] = first["Service"]
    shop.roll_back({"AdoptExisting": True})
    assert "An adoption deploys nothing" in shop.aws.requests[-2].answer.data["Warnings"]
    assert shop.tasks == tasks


def test_an_adoption_writes_the_settings_and_restarts_no_task(either_shop):
    shop = either_shop
    move_over(shop, {"DesiredCount": 1, "EnableExecuteCommand": True} | tags(team="shop"))
    tasks = shop.tasks
    shop.apply()
    assert shop.updates == [{"enableExecuteCommand": True}] and "CreateDeployment" not in shop.writes
    assert (shop.tasks, shop.serving, shop.service.tags["team"]) == (tasks, {"web:pipeline"}, "shop")
    assert shop.attributes["LiveTargetGroupArn"] == shop.stack.ref("Green")
    for warning in ("DeletionPolicy: Retain", "runs web:2", "keeps its count of 2", "from the next release"):
        assert warning in shop.warnings

    assert shop.attempt({"AdoptExisting": None, "DesiredCount": 3}, LogLevel="debug") == DONE
    assert (shop.serving, len(shop.tasks)) == ({"web:pipeline"}, 3)
    assert shop.stack.delete().status == "DELETE_COMPLETE"
    assert shop.cloud.leftovers() == []


def test_an_adoption_that_is_rolled_back_leaves_the_service_running(shop):
    move_over(shop, {"LaunchType": "EC2"})
    tasks = shop.tasks
    shop.roll_back()
    assert "what ECS cannot change: LaunchType" in shop.aws.requests[-2].answer.data["Warnings"]
    assert (shop.tasks, shop.service.tags) == (tasks, {})


def test_a_provider_without_the_rights_can_roll_an_adoption_back(shop):
    shop.aws.update_provider(TaskRoleArns="")
    move_over(shop)
    assert shop.attempt() == ROLLED_BACK and not shop.stack.abandoned
    assert "TaskRoleArns" in shop.reason and "ecs:TagResource" in shop.aws.gateway.violations.pop()


def test_a_service_that_somebody_made_in_its_place_is_neither_written_nor_deleted(shop):
    request = {key: value for key, value in shop.apply().service.made_from.items() if key != "tags"}
    shop.cloud.call("ecs", "DeleteService", cluster="main", service="web", force=True)
    shop.cloud.settle()
    shop.cloud.call("ecs", "CreateService", **request)
    assert "is not this resource's" in shop.refusal({"DesiredCount": 3})

    del shop.resources["Service"], shop.resources["Group"]
    assert shop.apply().serving == {"web:1"}


@pytest.mark.parametrize("releases", [1, 2], ids=["in the idle group", "in the live group"])
def test_a_new_logical_id_with_another_name_does_not_start_in_the_running_services_pair(shop, releases):
    shop.apply()
    for number in range(releases):
        shop.run_pipeline(f"web:pipeline-{number}")
    for edit in ({}, {"AdoptExisting": True, "Deployment": None}):
        shop.template = renamed(shop.template, Service="Other", **{"Service.Name": "Other.Name"})
        shop.edit("Other", {"ServiceName": "wbe"} | edit)
        assert (shop.attempt(), shop.writes) == (ROLLED_BACK, [])
        assert "There is no service main/wbe, and none was made" in shop.stack.reason("Other")


def test_a_rolling_service_is_not_adopted(shop):
    move_over(shop)
    shop.cloud.call(
        "ecs", "UpdateService", cluster="main", service="web", deploymentController={"type": "ECS"}
    )
    assert "it has the ECS deployment controller" in shop.refusal()
