"""Creating and deleting a service."""

import pytest

from e2e.service.shop import DONE, TASK_ROLES, Shop, deployment, starts_in
from localaws.stack.options import Options
from localaws.switches import Switches


def test_a_service_is_created_edited_released_and_deleted(either_shop):
    shop = either_shop
    assert shop.attempt() == "CREATE_COMPLETE"
    assert [task.is_ready for task in shop.tasks] == [True, True]
    assert (shop.service.controller, shop.deployments) == ("CODE_DEPLOY", [])
    assert shop.stack.ref("Service") == shop.service.arn
    assert shop.attributes == {
        "Name": "web",
        "ServiceArn": shop.service.arn,
        "DeploymentId": "",
        "TaskDefinitionArn": shop.stack.ref("TaskDefinition"),
        "LiveTargetGroupArn": shop.stack.ref("Blue"),
        "IdleTargetGroupArn": "",
        "Warnings": "",
    }

    shop.apply({"DesiredCount": 3}, Image="web:2")
    assert (shop.serving, len(shop.tasks)) == ({"web:2"}, 3)
    assert shop.writes == ["UpdateService", "CreateDeployment"]
    assert shop.attributes == {
        "Name": "web",
        "ServiceArn": shop.service.arn,
        "DeploymentId": shop.deployments[0].id,
        "TaskDefinitionArn": shop.stack.ref("TaskDefinition"),
        "LiveTargetGroupArn": shop.stack.ref("Green"),
        "IdleTargetGroupArn": shop.stack.ref("Blue"),
        "Warnings": "",
    }

    assert shop.stack.delete().status == "DELETE_COMPLETE"
    assert shop.cloud.leftovers() == []


def test_a_create_waits_for_healthy_targets_and_a_delete_for_the_tasks_to_drain(shop):
    shop.aws.slow_down(task_stop=100)
    shop.apply({"HealthCheckGracePeriodSeconds": 60})
    service, created = shop.service, shop.aws.requests[1].answer.time
    assert created >= max(task.started_at for task in shop.tasks) + shop.cloud.timing.task_boot

    seen = []
    shop.aws.cloudformation.on_event = lambda event: seen.append((event.logical_id, service.status))
    assert shop.stack.delete().status == "DELETE_COMPLETE"
    assert {status for name, status in seen if name in ("Listener", "Cluster")} == {"INACTIVE"}


def test_the_count_is_one_by_default_and_none_needs_no_task(make_shop):
    assert len(make_shop().apply({"DesiredCount": None}).tasks) == 1
    assert make_shop().apply({"DesiredCount": 0}).tasks == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("crash", "exit code 137"), ("health", "failed ELB health checks"), ("room", "memory")],
)
def test_first_tasks_that_cannot_run_fail_the_create_within_minutes(either_shop, fault, cause):
    shop, began = either_shop, either_shop.aws.clock.now()
    if fault == "crash":
        shop.cloud.ecs.crash_image("web:1", exit_code=137)
    elif fault == "health":
        shop.cloud.ecs.fail_health_checks("web:1")
    else:
        shop.move_to_ec2(instances=1)
    assert shop.attempt() == "ROLLBACK_COMPLETE"
    assert cause in shop.reason
    assert shop.aws.clock.now() - began < 7 * 60
    assert shop.cloud.leftovers() == []


def test_a_name_whose_service_is_still_draining_is_waited_for(shop):
    shop.apply()
    shop.cloud.ecs.scheduler.deactivation_seconds = 120
    shop.resources["Service"]["DeletionPolicy"] = "Retain"
    shop.apply({"DesiredCount": 1})
    removed = {name: shop.resources.pop(name) for name in ("Service", "Group")}
    shop.apply()
    shop.cloud.call("ecs", "DeleteService", cluster="main", service="web", force=True)
    deleted = shop.aws.clock.now()

    shop.resources.update(removed)
    shop.apply()
    assert shop.service.primary.created_at >= deleted + 120
    assert shop.serving == {"web:1"}


def test_a_create_that_is_cancelled_while_its_tasks_start_leaves_nothing(shop):
    shop.aws.slow_down(task_stop=30)
    shop.aws.clock.when(lambda: shop.cloud.ecs.find_service("main", "web"), shop.stack.interrupt)
    assert shop.attempt() == "ROLLBACK_COMPLETE"
    assert shop.writes == ["CreateService", "DeleteService"]
    assert shop.cloud.leftovers() == []


def test_a_retried_create_does_not_pass_off_the_crashing_service_that_it_finds(make_shop):
    shop = make_shop(Switches(failed_create_deleted_before_retry=False))
    shop.stack.options = Options(disable_rollback=True, express=True)
    shop.cloud.ecs.crash_image("web:1")
    assert shop.attempt() == "CREATE_FAILED"
    assert shop.attempt(Image="web:2").endswith("_FAILED")
    assert "aws ecs delete-service --cluster main --service web --force" in shop.reason

    shop.cloud.call("ecs", "DeleteService", cluster="main", service="web", force=True)
    assert shop.apply().serving == {"web:2"}


def test_a_service_that_is_gone_comes_back_only_where_the_traffic_goes(shop):
    shop.apply().apply(Image="web:2").sit_out()
    shop.cloud.call("ecs", "DeleteService", cluster="main", service="web", force=True)
    assert "Name the group that does in LoadBalancers" in shop.refusal({"DesiredCount": 3})

    shop.aws.gateway.inject("drop_reply", "CreateService")
    assert shop.attempt(starts_in("Green")) == DONE
    assert shop.serving == {"web:2"} and "was gone" in shop.warnings


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"Cluster": None}, "Cluster default does not exist"),
        ({"TaskDefinition": "web:99"}, "web:99 was not found"),
        (
            {"LoadBalancers": {"TargetGroupArn": "red", "ContainerName": "web", "ContainerPort": 80}},
            "red does not exist",
        ),
    ],
)
def test_what_is_missing_is_named(shop, edit, cause):
    assert shop.attempt(edit) == "ROLLBACK_COMPLETE"
    assert cause in shop.reason and shop.cloud.leftovers() == []


def test_a_target_group_on_no_listener_is_explained(shop):
    del shop.resources["Listener"], shop.resources["Group"], shop.resources["Service"]["DependsOn"]
    assert shop.attempt() == "ROLLBACK_COMPLETE"
    assert "DependsOn" in shop.reason and shop.writes == []


def test_a_service_does_not_start_in_the_idle_group_while_the_traffic_goes_to_an_empty_one(shop):
    assert shop.attempt(starts_in("Green")) == "ROLLBACK_COMPLETE"
    assert "Name blue in LoadBalancers" in shop.reason and shop.writes == []


@pytest.mark.parametrize(
    ("roles", "action"), [("", "ecs:CreateService"), ("arn:aws:iam::*:role/other", "iam:PassRole")]
)
def test_a_denial_names_the_parameter_and_the_command_that_sets_it(make_aws, roles, action):
    aws = make_aws(provider_parameters={"TaskRoleArns": roles})
    shop = Shop(aws)
    assert shop.attempt() == "ROLLBACK_COMPLETE"
    assert "./install.sh --bucket" in shop.reason and "TaskRoleArns=" in shop.reason and action in shop.reason
    assert action in aws.gateway.violations.pop()

    shop.stack.delete()
    aws.update_provider(**TASK_ROLES)
    assert Shop(aws).apply().serving == {"web:1"}


def test_a_loan_is_repaid_although_the_group_is_deleted_before_the_service(shop):
    shop.aws.update_provider(AllowSurge="true")
    shop.move_to_ec2(instances=2)
    shop.apply(deployment(Capacity={"SurgeAutoScalingGroupName": "instances"}), TerminationWaitMinutes=0)
    shop.aws.gateway.inject("deny", "UpdateContainerInstancesState", always=True)
    instances = shop.apply(Image="web:2").cloud.autoscaling.group("instances")
    assert len(instances.alive()) == 4 and "given back" in shop.warnings

    shop.aws.gateway.faults.clear()
    del shop.resources["Service"], shop.resources["Group"]
    shop.apply()
    assert (len(instances.alive()), instances.tags, shop.cloud.autoscaling.casualties) == (2, {}, [])
