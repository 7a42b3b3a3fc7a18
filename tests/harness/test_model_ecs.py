"""The ECS and Auto Scaling models place tasks for real."""

import pytest

from harness.small_world import World
from localaws.errors import AwsError

HOSTS = {"AutoScalingGroupName": "hosts"}


@pytest.fixture
def world():
    world = World(on_ec2=True)
    world.cloud.autoscaling.join_cluster("hosts", "main", memory=1000)
    world.cloud.call(
        "autoscaling", "CreateAutoScalingGroup", **HOSTS, MinSize=0, MaxSize=4, DesiredCapacity=2
    )
    world.cloud.settle()
    return world


def resize(world, count):
    world.cloud.call("autoscaling", "SetDesiredCapacity", **HOSTS, DesiredCapacity=count)
    world.cloud.settle()


def test_a_full_cluster_hangs_until_instances_join(world):
    world.create_service(world.task_definition("v1", memory=800))
    deployment = world.create_group().deploy("v2", memory=300)
    assert world.deployment(deployment)["status"] == "InProgress"
    assert "has insufficient memory available" in world.service()["events"][0]["message"]
    with pytest.raises(AwsError, match="above max value 4"):
        resize(world, 5)
    resize(world, 3)
    assert world.deployment(deployment)["status"] == "Succeeded"
    assert world.health(world.green) == ["healthy", "healthy"]


@pytest.mark.parametrize(("host_port", "constraints"), [(80, []), (0, [{"type": "distinctInstance"}])])
def test_some_services_fit_once_on_each_instance(world, host_port, constraints):
    definition = world.task_definition("v1", memory=10, host_port=host_port)
    world.create_service(definition, desiredCount=3, placementConstraints=constraints)
    assert world.service()["runningCount"] == 2


def test_a_drained_instance_keeps_only_daemons_and_can_go_without_casualties(world):
    world.create_service(world.task_definition("v1", memory=400))
    agent = world.task_definition("agent", family="agent", memory=10)
    world.ecs(
        "CreateService",
        cluster="main",
        serviceName="agent",
        taskDefinition=agent,
        schedulingStrategy="DAEMON",
    )
    arn = world.ecs("ListContainerInstances", cluster="main")["containerInstanceArns"][0]
    world.cloud.settle()
    world.ecs("UpdateContainerInstancesState", cluster="main", containerInstances=[arn], status="DRAINING")
    world.cloud.settle()
    (instance,) = world.ecs("DescribeContainerInstances", cluster="main", containerInstances=[arn])[
        "containerInstances"
    ]
    assert (instance["runningTasksCount"], instance["remainingResources"][1]["integerValue"]) == (1, 990)
    request = {"InstanceId": instance["ec2InstanceId"], "ShouldDecrementDesiredCapacity": True}
    world.cloud.call("autoscaling", "TerminateInstanceInAutoScalingGroup", **request)
    world.cloud.settle()
    assert (world.cloud.autoscaling.casualties, world.service()["runningCount"]) == ([], 2)


def test_a_plain_scale_in_kills_tasks(world):
    world.create_service()
    resize(world, 4)
    resize(world, 2)
    assert len(world.cloud.autoscaling.casualties) == 2


def test_managed_scaling_adds_instances(world):
    scaled = {"autoScalingGroupArn": "hosts", "managedScaling": {"status": "ENABLED"}}
    world.ecs("CreateCapacityProvider", name="hosts", autoScalingGroupProvider=scaled)
    world.create_service(
        desiredCount=3, capacityProviderStrategy=[{"capacityProvider": "hosts", "weight": 1}]
    )
    assert (world.service()["runningCount"], len(world.cloud.ecs.cluster("main").instances)) == (3, 3)


def test_ecs_refuses_an_unattached_group_and_a_new_definition_under_code_deploy(world):
    unattached = [{"targetGroupArn": world.green, "containerName": "web", "containerPort": 8080}]
    with pytest.raises(AwsError, match="does not have an associated load balancer"):
        world.create_service(loadBalancers=unattached)
    world.create_service()
    with pytest.raises(AwsError, match="Unable to update task definition on services with a CODE_DEPLOY"):
        world.ecs("UpdateService", cluster="main", service="web", taskDefinition="web:1")


def test_its_own_blue_green_swaps_weights_without_task_sets():
    world = World()
    rule = world.cloud.elbv2.listener(world.production).default_rule_arn
    world.cloud.elbv2.set_weights(world.cloud.elbv2.route(rule), {world.blue: 1, world.green: 0})
    advanced = {"alternateTargetGroupArn": world.green, "productionListenerRule": rule}
    entry = {"targetGroupArn": world.blue, "containerName": "web", "containerPort": 8080}
    world.create_service(
        deploymentController={"type": "ECS"}, loadBalancers=[entry | {"advancedConfiguration": advanced}]
    )
    world.cloud.settle()
    assert world.cloud.traffic(world.production) == {"green": 100}
    for name in ("blue", "green"):
        world.ecs("UpdateService", cluster="main", service="web", taskDefinition=world.task_definition(name))
        world.cloud.settle()
        assert world.cloud.traffic(world.production) == {name: 100}
    assert "taskSets" not in world.service()
    assert (world.cloud.serving(world.production), world.cloud.breaches) == ({"web:3"}, [])
