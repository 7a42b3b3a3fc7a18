"""The check for room on EC2."""

import pytest

from e2e.deployment.releases import Releases

EXAMPLE = "ec2-dynamic-ports"
ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"
NO_SURGE = {"Deployment": {"Capacity": None}}


def container(**changes):
    mappings = [{"ContainerPort": 80, "HostPort": changes.pop("HostPort", 0)}]
    definition = {"Name": "web", "Image": {"Ref": "Image"}, "Cpu": 16, "Memory": 64, "PortMappings": mappings}
    return {"TaskDefinition": {"ContainerDefinitions": [definition | changes]}}


def test_a_full_cluster_fails_the_check_before_any_deployment(aws):
    site = Releases(aws, EXAMPLE, NO_SURGE)
    assert site.update(Image="web:2") == ROLLED_BACK
    assert "0 of 2 tasks fit" in site.reason
    assert "short of memory" in site.reason
    assert "2 more instances would do" in site.reason
    assert site.deployments == []


def test_without_the_check_it_hangs_and_the_placement_event_is_reported(aws):
    site = Releases(aws, EXAMPLE, {"Deployment": {"Capacity": {"Check": "Warn"}, "TimeoutMinutes": 2}})
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    assert "unable to place a task" in site.reason
    assert "0 of 2 tasks fit" in site.reason


def test_memory_that_is_enough_only_in_total_is_no_room(aws):
    site = Releases(aws, EXAMPLE, NO_SURGE)
    for _ in range(4):
        aws.cloud.ecs.add_instance(site.stack.ref("Cluster"), memory=1000)
    assert site.update(Image="web:2") == ROLLED_BACK
    assert "0 of 2 tasks fit" in site.reason


@pytest.mark.parametrize(
    ("edits", "shortage"),
    [
        (container(HostPort=8080), "free host ports (tcp/8080)"),
        (container(Cpu=1500), "CPU"),
        (
            container() | {"Service": {"PlacementConstraints": [{"Type": "distinctInstance"}]}},
            "distinctInstance",
        ),
    ],
    ids=["port", "cpu", "distinct"],
)
def test_the_check_says_what_is_short(aws, edits, shortage):
    site = Releases(aws, EXAMPLE, NO_SURGE | edits)
    assert site.update(Image="web:2") == ROLLED_BACK
    assert shortage in site.reason


def test_only_active_connected_instances_count(aws):
    site = Releases(aws, EXAMPLE, NO_SURGE)
    spare = [aws.cloud.ecs.add_instance(site.stack.ref("Cluster"), memory=2000) for _ in range(3)]
    spare[0].status, spare[1].agent_connected = "DRAINING", False
    assert site.update(Image="web:2") == ROLLED_BACK
    assert "1 of 2 tasks fit" in site.reason
    spare[1].agent_connected = True
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"


def test_fargate_is_not_checked(aws):
    assert Releases(aws).update(Image="web:2") == "UPDATE_COMPLETE"
    assert not aws.gateway.calls("ListContainerInstances")


def test_a_shortage_that_the_check_cannot_see_is_reported_within_a_minute(aws):
    site = Releases(aws, EXAMPLE, NO_SURGE)
    spare = aws.cloud.ecs.add_instance(site.stack.ref("Cluster"))
    aws.gateway.inject("before", "CreateDeployment", run=lambda _: setattr(spare, "agent_connected", False))
    began = aws.clock.now()
    assert site.update(Image="web:2") == ROLLED_BACK
    assert "unable to place a task" in site.reason
    failure = next(event for event in site.stack.events if event.status == "UPDATE_FAILED")
    assert failure.time - began < 60


def test_an_unquoted_off_turns_the_check_off(aws):
    site = Releases(aws, EXAMPLE, {"Deployment": {"Capacity": {"Check": False}, "WaitFor": "None"}})
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert not aws.gateway.calls("ListContainerInstances")
