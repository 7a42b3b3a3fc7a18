"""Any read can be answered as it would have been earlier."""

import botocore.session
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

from harness.scripted_provider import SILENCE, TEMPLATE, ScriptedProvider
from harness.small_world import GROUP, World, forward
from localaws.gateway import Gateway
from localaws.stack.options import Options

SESSION = botocore.session.get_session()
TAGS = [{"Key": "owner", "Value": "web"}]


@pytest.fixture(autouse=True)
def _stay_on_loopback(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def world():
    world = World().create_group()
    world.cloud.call(
        "autoscaling", "CreateAutoScalingGroup", AutoScalingGroupName="hosts", MinSize=0, MaxSize=4
    )
    return world


@pytest.fixture
def gateway(world):
    with Gateway(world.cloud) as gateway:
        yield gateway
    assert gateway.violations == []


def read(gateway, service, operation, caller=Gateway.provider, **params):
    client = SESSION.create_client(
        service,
        "us-east-1",
        endpoint_url=gateway.url,
        config=Config(retries={"total_max_attempts": 1}, proxies={}),
        aws_access_key_id=caller.access_key,
        aws_secret_access_key=caller.secret_key,
        aws_session_token=caller.token,
    )
    reply = getattr(client, botocore.xform_name(operation))(**params)
    del reply["ResponseMetadata"]
    return reply


def tag(world, value):
    world.elbv2("AddTags", ResourceArns=[world.blue], Tags=[{"Key": "version", "Value": value}])


def version(world, gateway, **options):
    (tagged,) = read(gateway, "elbv2", "DescribeTags", ResourceArns=[world.blue], **options)[
        "TagDescriptions"
    ]
    return tagged["Tags"][0]["Value"] if tagged["Tags"] else None


def reweigh(world):
    world.cloud.elbv2.set_weights(world.cloud.elbv2.route(world.production), {world.blue: 7, world.green: 0})


def group_arn(world):
    return world.cloud.codedeploy.group_arn("app", "web")


READS = {
    "DescribeRules": ("elbv2", lambda w: {"ListenerArn": w.production}, reweigh),
    "DescribeListeners": ("elbv2", lambda w: {"ListenerArns": [w.production]}, reweigh),
    "DescribeTags": ("elbv2", lambda w: {"ResourceArns": [w.blue]}, lambda w: tag(w, "1")),
    "DescribeTargetGroups": (
        "elbv2",
        lambda w: {"TargetGroupArns": [w.green]},
        lambda w: w.elbv2("ModifyTargetGroup", TargetGroupArn=w.green, HealthCheckPath="/up"),
    ),
    "DescribeTargetHealth": (
        "elbv2",
        lambda w: {"TargetGroupArn": w.blue},
        lambda w: w.cloud.elbv2.target_groups[w.blue].targets.popitem(),
    ),
    "DescribeServices": (
        "ecs",
        lambda w: {"cluster": "main", "services": ["web"]},
        lambda w: w.ecs("UpdateService", cluster="main", service="web", propagateTags="SERVICE"),
    ),
    "DescribeAutoScalingGroups": (
        "autoscaling",
        lambda w: {},
        lambda w: w.cloud.call("autoscaling", "DeleteAutoScalingGroup", AutoScalingGroupName="hosts"),
    ),
    "GetDeploymentGroup": (
        "codedeploy",
        lambda w: GROUP,
        lambda w: w.cloud.codedeploy.group("app", "web").settings.pop("alarmConfiguration"),
    ),
    "ListTagsForResource": (
        "codedeploy",
        lambda w: {"ResourceArn": group_arn(w)},
        lambda w: w.codedeploy("TagResource", ResourceArn=group_arn(w), Tags=TAGS),
    ),
}


@pytest.mark.parametrize("operation", READS)
def test_a_stale_read_misses_the_latest_change_to_its_own_reply(world, gateway, operation):
    service, params, change = READS[operation]
    before = read(gateway, service, operation, Gateway.administrator, **params(world))
    gateway.inject("stale", operation)
    change(world)
    world.task_definition("unrelated")
    assert read(gateway, service, operation, **params(world)) == before
    assert read(gateway, service, operation, **params(world)) != before
    assert [call.was_stale for call in gateway.journal] == [False, True, False]


@pytest.mark.parametrize(
    ("options", "seen"),
    [
        ({}, "2"),
        ({"changes": 2}, "1"),
        ({"changes": 9}, None),
        ({"changes": 9, "within": 15}, "2"),
        ({"within": 5}, "3"),
    ],
)
def test_how_far_back_a_stale_read_goes(world, gateway, options, seen):
    gateway.remember()
    for value in "123":
        tag(world, value)
        world.advance(10)
    gateway.inject("stale", **options)
    assert version(world, gateway) == seen


def test_a_stale_read_can_follow_a_true_one(world, gateway):
    gateway.inject("stale", "DescribeTags", nth=2)
    tag(world, "1")
    assert [version(world, gateway) for _ in range(3)] == ["1", None, "1"]


def test_what_is_new_is_not_found_and_what_is_gone_is_still_there(world, gateway):
    gateway.inject("stale", "DescribeRules", always=True)
    rule = world.rule(1, forward({world.blue: 1}))
    world.advance(10)
    with pytest.raises(ClientError, match="RuleNotFound"):
        read(gateway, "elbv2", "DescribeRules", RuleArns=[rule])
    world.elbv2("DeleteRule", RuleArn=rule)
    assert read(gateway, "elbv2", "DescribeRules", RuleArns=[rule])["Rules"][0]["Priority"] == "1"


def test_a_stale_read_misses_codedeploys_shift_and_leaves_the_present_alone(world, gateway):
    gateway.inject("stale", "DescribeRules")
    world.deploy("v2")
    present = world.cloud.snapshot()
    (rule,) = read(gateway, "elbv2", "DescribeRules", ListenerArn=world.production)["Rules"]
    groups = rule["Actions"][0]["ForwardConfig"]["TargetGroups"]
    assert [each["TargetGroupArn"] for each in groups if each["Weight"]] == [world.blue]
    assert (world.cloud.traffic(world.production), world.cloud.snapshot()) == ({"green": 100}, present)


def test_a_lagging_read_shows_the_provider_each_change_late(world, gateway):
    gateway.lag(15, "DescribeTags")
    seen = []
    for value in "123":
        tag(world, value)
        world.advance(10)
        seen.append(version(world, gateway))
    assert seen == [None, "1", "2"]
    assert version(world, gateway, caller=Gateway.administrator) == "3"
    world.advance(6)
    assert version(world, gateway) == "3"
    tag(world, "4")
    gateway.lag(0, "DescribeTags")
    assert version(world, gateway) == "4"


def test_only_a_read_can_be_stale(world, gateway):
    with pytest.raises(ValueError, match="AddTags is not a read"):
        gateway.inject("stale", "AddTags")
    gateway.inject("stale")
    read(gateway, "elbv2", "AddTags", ResourceArns=[world.blue], Tags=TAGS)
    assert version(world, gateway) == "web"


def test_no_picture_is_taken_until_one_is_needed(world, gateway, monkeypatch):
    monkeypatch.setattr("localaws.past.Timeline.take_picture", lambda _: pytest.fail("a picture was taken"))
    world.deploy("v2")
    tag(world, "1")
    assert version(world, gateway) == "1"


@pytest.mark.parametrize("change_set", [True, False])
def test_a_new_stack_was_in_review_or_not_there(make_aws, change_set):
    aws = make_aws()
    aws.cloudformation.options = Options(change_set=change_set)
    aws.gateway.inject("stale", "DescribeStacks")
    stack = aws.start_stack(TEMPLATE)
    if change_set:
        (shown,) = read(aws.gateway, "cloudformation", "DescribeStacks", StackName=stack.id)["Stacks"]
        assert (shown["StackStatus"], "LastUpdatedTime" in shown) == ("REVIEW_IN_PROGRESS", False)
    else:
        with pytest.raises(ClientError, match="does not exist"):
            read(aws.gateway, "cloudformation", "DescribeStacks", StackName=stack.id)


def test_a_stack_and_its_resource_can_show_the_operation_before(make_aws):
    aws = make_aws()
    aws.gateway.policy = None
    provider, stack = ScriptedProvider(aws), aws.create_stack(TEMPLATE)
    for operation in ("DescribeStacks", "DescribeStackResource"):
        aws.gateway.inject("stale", operation)
    provider.script = [SILENCE]
    stack.start_update(Value="P1")
    aws.clock.advance(5)
    names = {"StackName": stack.id, "LogicalResourceId": "Thing"}
    for status in ("CREATE_COMPLETE", "UPDATE_IN_PROGRESS"):
        stacks = read(aws.gateway, "cloudformation", "DescribeStacks", StackName=stack.id)["Stacks"]
        resource = read(aws.gateway, "cloudformation", "DescribeStackResource", **names)[
            "StackResourceDetail"
        ]
        assert stacks[0]["StackStatus"] == resource["ResourceStatus"] == status
