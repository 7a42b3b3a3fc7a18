"""Slowed down, the account moves by time alone, and says truly when each thing happened."""

import pytest

from harness.small_world import World
from localaws.account import RELEASED_EXAMPLES
from localaws.timing import Timing

CANARY = "CodeDeployDefault.ECSCanary10Percent5Minutes"


def slow_world(*, on_ec2=False):
    world = World(on_ec2=on_ec2)
    if not on_ec2:
        world.create_service(healthCheckGracePeriodSeconds=60)
        world.create_group()
    world.cloud.timing = Timing()
    return world


def changes(world, seconds, look):
    """Beats for so long, and gives each new thing that `look` sees, by the second in which it came."""
    seen = {}
    for second in range(seconds):
        world.cloud.tick()
        if not seen or look() != list(seen.values())[-1]:
            seen[second] = look()
        world.advance(1)
    return seen


def release(world, image, **request):
    definition = world.task_definition(image)
    return world.cloud.codedeploy.deployment(
        world.cloud.start_deployment("app", "web", definition, **request)
    )


def first_task(world, deployment):
    tasks = world.cloud.ecs.cluster("main").tasks.values()
    arn = next(task.arn for task in tasks if task.task_set is deployment.green)
    return world.ecs("DescribeTasks", cluster="main", tasks=[arn])["tasks"][0]


def test_a_task_starts_boots_and_turns_healthy_and_then_the_traffic_moves():
    world = slow_world()
    start, deployment = world.time, release(world, "v2", deploymentConfigName=CANARY)
    seen = changes(
        world, 400, lambda: (first_task(world, deployment)["lastStatus"], *world.health(world.green)[:1])
    )
    assert seen == {
        0: ("PENDING",),
        30: ("RUNNING", "initial"),
        51: ("RUNNING", "unhealthy"),
        60: ("RUNNING", "healthy"),
    }
    assert first_task(world, deployment)["startedAt"] == start + 30
    assert (deployment.shifts, deployment.shifted_at) == ([(start + 60, 10), (start + 360, 100)], start + 360)
    install = deployment.events["Install"]
    assert (install["startTime"], install["endTime"]) == (start, start + 60)


@pytest.mark.parametrize(("after_seconds", "stopped"), [(0, 30), (15, 45)])
def test_a_task_crashes_by_time(after_seconds, stopped):
    world = slow_world()
    world.cloud.ecs.crash_image("bad", after_seconds=after_seconds)
    start, deployment = world.time, release(world, "bad")
    changes(world, 100, lambda: None)
    assert first_task(world, deployment)["stoppedAt"] == start + stopped


def test_the_grace_period_counts_from_the_start_and_a_task_has_not_stopped_while_it_drains():
    world = slow_world()
    world.cloud.ecs.scheduler.deactivation_seconds = 100
    world.cloud.ecs.fail_health_checks("sick")
    start, deployment = world.time, release(world, "sick", deploymentConfigName=CANARY)

    def look():
        task = first_task(world, deployment)
        return task["lastStatus"], task.get("stoppedAt")

    seen = changes(world, 200, look)
    assert (seen[90], seen[190]) == (("DEACTIVATING", None), ("STOPPED", start + 190))


def test_a_stopped_deployment_has_the_times_of_its_end_and_of_the_way_back():
    world = slow_world()
    start, deployment = world.time, release(world, "v2", deploymentConfigName=CANARY)
    changes(world, 100, lambda: None)
    world.codedeploy("StopDeployment", deploymentId=deployment.id, autoRollbackEnabled=True)
    changes(world, 5, lambda: None)
    assert deployment.events["AllowTraffic"]["endTime"] == start + 100
    assert (deployment.shifts[-1], deployment.shifted_at) == ((start + 101, 0), None)


def test_an_instance_comes_into_service_and_then_joins():
    world = slow_world(on_ec2=True)
    world.cloud.autoscaling.join_cluster("hosts", "main")
    world.cloud.call(
        "autoscaling", "CreateAutoScalingGroup", AutoScalingGroupName="hosts", MinSize=1, MaxSize=1
    )
    group, cluster = world.cloud.autoscaling.group("hosts"), world.cloud.ecs.cluster("main")
    seen = changes(world, 100, lambda: (group.machines[0].state, len(cluster.instances)))
    assert seen == {0: ("Pending", 0), 30: ("InService", 0), 90: ("InService", 1)}


def test_a_network_load_balancer_takes_minutes_to_register_a_target():
    world = slow_world()
    group = world.use_network_balancer()
    world.elbv2("RegisterTargets", TargetGroupArn=group, Targets=[{"Id": "10.0.0.9"}])
    assert changes(world, 300, lambda: world.health(group)) == {0: ["unused"]}
    world.listener(80, group, Protocol="TCP")
    assert changes(world, 300, lambda: world.health(group)) == {0: ["initial"], 200: ["healthy"]}


def test_polls_move_nothing_and_time_needs_no_polls(make_aws):
    aws = make_aws()
    stack = aws.create_stack(RELEASED_EXAMPLES / "fargate.yaml", Image="web:1")
    aws.slow_down(task_start=100)
    names = stack.ref("Application"), stack.ref("DeploymentGroup"), stack.ref("TaskDefinition")
    deployment = aws.cloud.codedeploy.deployment(aws.cloud.start_deployment(*names))
    for _ in range(10):
        aws.cloud.note_poll("GetDeployment")
    assert deployment.status == "Created"
    aws.cloud.settle(aws.clock.advance)
    assert deployment.status == "Succeeded"
    assert deployment.shifted_at - deployment.times["startTime"] == pytest.approx(130, abs=15)


def test_a_stack_waits_for_its_slow_instances_and_tasks(make_aws):
    aws = make_aws(provider_parameters={"AllowSurge": "true"})
    aws.slow_down()
    stack = aws.create_stack(RELEASED_EXAMPLES / "ec2-dynamic-ports.yaml", Image="web:1")
    assert stack.status == "CREATE_COMPLETE", stack
    assert stack.shown["Service"].time - stack.created > 30 + 60 + 30
    assert aws.cloud.serving(stack.ref("ProductionListener"))
