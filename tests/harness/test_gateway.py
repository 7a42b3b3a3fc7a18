"""The gateway serves botocore, refuses each kind of bad request, and injects faults."""

import http.client
import json
import subprocess
import time

import botocore.session
import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.credentials import Credentials
from botocore.exceptions import ClientError, ConnectionClosedError, ReadTimeoutError, SSLError

from harness.small_world import GROUP, ROLE, World, forward
from localaws.gateway import Gateway, Response
from localaws.gateway.policy import Permission, allows
from localaws.gateway.rates import Rate
from localaws.switches import FLIPPED

SESSION = botocore.session.get_session()
KEYS = (Gateway.provider.access_key, Gateway.provider.secret_key, Gateway.provider.token)
FORM = {"Content-Type": "application/x-www-form-urlencoded; charset=utf-8"}
LIST_GROUPS = "Action=DescribeTargetGroups&Version=2015-12-01"


@pytest.fixture(autouse=True)
def _stay_on_loopback(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def world():
    return World().create_group()


@pytest.fixture
def gateway(world):
    with Gateway(world.cloud) as gateway:
        yield gateway


def client(gateway, service, keys=KEYS, timeout=30, **options):
    config = Config(retries={"total_max_attempts": 1}, read_timeout=timeout, proxies={})
    names = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
    keys = dict(zip(names, keys, strict=False))
    return SESSION.create_client(
        service, "us-east-1", endpoint_url=gateway.url, config=config, **keys, **options
    )


def post(
    gateway, body, headers=FORM, service="elasticloadbalancing", keys=KEYS, region="us-east-1", sent=None
):
    request = AWSRequest("POST", gateway.url + "/", headers, body.encode())
    SigV4Auth(Credentials(*keys), service, region).add_auth(request)
    return exchange(gateway, "POST", "/", sent or body, dict(request.headers))


def exchange(gateway, *request):
    connection = http.client.HTTPConnection("127.0.0.1", gateway.port)
    connection.request(*request)
    status = connection.getresponse().status
    connection.close()
    return status


def allow(action, resource, **more):
    return {"Effect": "Allow", "Action": action, "Resource": resource, **more}


def test_botocore_reads_paged_xml_with_entities(world, gateway):
    for priority in range(1, 7):
        world.rule(priority, forward({world.blue: 1}))
    pages = client(gateway, "elbv2").get_paginator("describe_rules").paginate(ListenerArn=world.production)
    assert pages.build_full_result() == world.elbv2("DescribeRules", ListenerArn=world.production)
    assert ([call.is_write for call in gateway.journal], gateway.violations) == ([False] * 3, [])


def test_a_client_that_polls_moves_the_world_once_a_round(world, gateway):
    world.rule(1, forward({world.blue: 1, world.green: 0}))
    deployment = world.cloud.start_deployment("app", "web", world.task_definition("v2"))
    codedeploy, ecs, elbv2 = (client(gateway, name) for name in ("codedeploy", "ecs", "elbv2"))
    rounds = 0
    while codedeploy.get_deployment(deploymentId=deployment)["deploymentInfo"]["status"] != "Succeeded":
        ecs.describe_services(cluster="main", services=["web"])
        elbv2.describe_target_health(TargetGroupArn=world.green)
        rounds += 1
    assert (rounds, gateway.violations) == (5, [])


def test_every_read_fits_its_output_shape():
    world = World(FLIPPED, on_ec2=True)
    world.cloud.autoscaling.join_cluster("hosts", "main")
    world.cloud.call(
        "autoscaling",
        "CreateAutoScalingGroup",
        AutoScalingGroupName="hosts",
        MinSize=1,
        MaxSize=1,
        Tags=[{"Key": "k"}],
    )
    with Gateway(world.create_group().cloud) as gateway:
        codedeploy, ecs, elbv2 = (client(gateway, name) for name in ("codedeploy", "ecs", "elbv2"))
        ecs.describe_services(cluster="main", services=["web", "missing"])
        deployment = world.deploy("v2")
        codedeploy.get_application(applicationName="app")
        codedeploy.get_deployment_group(**GROUP)
        codedeploy.get_deployment_config(deploymentConfigName="CodeDeployDefault.ECSCanary10Percent5Minutes")
        codedeploy.batch_get_deployments(deploymentIds=codedeploy.list_deployments(**GROUP)["deployments"])
        codedeploy.get_deployment_target(deploymentId=deployment, targetId="main:web")
        ecs.describe_clusters(clusters=["main"])
        ecs.describe_capacity_providers()
        ecs.describe_task_definition(taskDefinition="web")
        ecs.describe_tasks(
            cluster="main", tasks=ecs.list_tasks(cluster="main", desiredStatus="STOPPED")["taskArns"]
        )
        instances = ecs.list_container_instances(cluster="main")["containerInstanceArns"]
        ecs.describe_container_instances(cluster="main", containerInstances=instances)
        elbv2.describe_listeners(LoadBalancerArn=world.balancer)
        elbv2.describe_listener_attributes(ListenerArn=world.production)
        elbv2.describe_target_groups()
        elbv2.describe_tags(ResourceArns=[world.blue])
        client(gateway, "autoscaling").describe_auto_scaling_groups()
    assert ({call.outcome for call in gateway.journal}, gateway.violations) == ({"ok"}, [])


@pytest.mark.parametrize(
    "mistake",
    [
        {"keys": (KEYS[0], "wrong", KEYS[2])},
        {"keys": KEYS[:2]},
        {"region": "eu-west-1"},
        {"service": "elbv2"},
        {"sent": LIST_GROUPS + "&PageSize=1"},
    ],
)
def test_a_wrong_signature_is_a_violation(gateway, mistake):
    assert post(gateway, LIST_GROUPS) == 200
    assert (post(gateway, LIST_GROUPS, **mistake), len(gateway.violations)) == (403, 1)


def test_an_old_signature_is_a_violation(gateway, monkeypatch):
    tomorrow = time.time() + 86400
    monkeypatch.setattr("localaws.gateway.signature.time.time", lambda: tomorrow)
    assert post(gateway, LIST_GROUPS) == 403
    assert "Signature expired" in gateway.violations[0]


@pytest.mark.parametrize(
    "extra",
    [
        "Nmes.member.1=a",
        "Names.member.0=a",
        "Names.member.2=a",
        "Names=a",
        "PageSize=401",
        "PageSize=x",
        "Marker=x",
        "Version=1",
        "Names.member.1=a b",
    ],
)
def test_a_bad_query_is_a_violation(gateway, extra):
    assert (post(gateway, f"{LIST_GROUPS}&{extra}"), len(gateway.violations)) == (400, 1)


@pytest.mark.parametrize(
    ("operation", "body"),
    [
        ("GetDeployment", {}),
        ("GetDeployment", {"deploymentId": "d-1", "DeploymentId": "d-1"}),
        ("GetDeployment", {"deploymentId": None}),
        ("GetDeployment", []),
        ("StopDeployment", {"deploymentId": "d-1", "autoRollbackEnabled": "true"}),
        ("ContinueDeployment", {"deploymentId": "d-1", "deploymentWaitType": "ready_wait"}),
        ("GetApplication", {"applicationName": "a" * 101}),
        ("GetNothing", {}),
    ],
)
def test_bad_json_is_a_violation(gateway, operation, body):
    headers = {
        "Content-Type": "application/x-amz-json-1.1",
        "X-Amz-Target": f"CodeDeploy_20141006.{operation}",
    }
    assert (post(gateway, json.dumps(body), headers, "codedeploy"), len(gateway.violations)) == (400, 1)


def test_tls_is_served_with_the_given_certificate(world, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    options = "req -x509 -newkey ed25519 -nodes -subj /CN=local -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *options.split(), "-out", certificate, "-keyout", key], check=True)
    with Gateway(world.cloud, certificate=certificate, key=key) as gateway:
        with pytest.raises(SSLError):
            client(gateway, "ecs").describe_clusters()
        assert client(gateway, "ecs", verify=str(certificate)).describe_clusters(clusters=["main"])[
            "clusters"
        ]
    assert gateway.violations == []


def test_only_a_mounted_path_needs_no_signature(gateway):
    gateway.mount("/answers/", lambda request: Response(201 if request.body == b"{}" else 400))
    assert (exchange(gateway, "PUT", "/answers/1?a=b", "{}"), gateway.violations) == (201, [])
    assert (exchange(gateway, "PUT", "/other", "{}"), len(gateway.violations)) == (403, 1)


def test_the_policy_binds_the_provider_and_covers_dependent_actions(gateway):
    request = {"applicationName": "app", "currentDeploymentGroupName": "web", "serviceRoleArn": ROLE}
    statements = [allow("codedeploy:Update*", "arn:aws:codedeploy:*:*:deploymentgroup:app/*")]
    gateway.policy = {"Statement": statements}
    with pytest.raises(ClientError, match="not authorized to perform: iam:PassRole"):
        client(gateway, "codedeploy").update_deployment_group(**request)
    administrator = (gateway.administrator.access_key, gateway.administrator.secret_key)
    client(gateway, "codedeploy", administrator).update_deployment_group(**request)
    condition = {"StringEquals": {"iam:PassedToService": "codedeploy.amazonaws.com"}}
    statements.append(allow("iam:PassRole", ROLE, Condition=condition))
    client(gateway, "codedeploy").update_deployment_group(**request)
    assert len(gateway.violations) == 1


@pytest.mark.parametrize(
    ("statements", "allowed"),
    [
        ([allow("S:get*", "thing/?")], True),
        ([allow("s:Get", "thing/b")], False),
        ([allow("*", "*"), allow("s:Get", "*", Effect="Deny")], False),
        ([allow("*", "*", Condition={"StringEquals": {"absent": "x"}})], False),
        ([allow("*", "*", Condition={"StringLikeIfExists": {"absent": "x"}})], True),
        ([allow("*", "*", Condition={"ForAllValues:StringLike": {"keys": "ours:*"}})], False),
        ([allow("*", "*", Condition={"Null": {"keys": False}})], True),
    ],
)
def test_policy_evaluation(statements, allowed):
    assert (
        allows({"Statement": statements}, Permission("s:Get", "thing/a", {"keys": ["ours:1", "theirs"]}))
        == allowed
    )


@pytest.mark.parametrize(
    ("kind", "error", "outcome"),
    [
        ("throttle", ClientError, "Throttling"),
        ("server_error", ClientError, "InternalFailure"),
        ("deny", ClientError, "AccessDenied"),
        ("drop_reply", ConnectionClosedError, "dropped"),
    ],
)
def test_a_fault_strikes_the_chosen_call_once(world, gateway, kind, error, outcome):
    elbv2 = client(gateway, "elbv2")
    gateway.inject(kind, "AddTags", nth=2)
    elbv2.add_tags(ResourceArns=[world.blue], Tags=[{"Key": "1"}])
    with pytest.raises(error):
        elbv2.add_tags(ResourceArns=[world.blue], Tags=[{"Key": "2"}])
    elbv2.add_tags(ResourceArns=[world.blue], Tags=[{"Key": "3"}])
    assert ([call.outcome for call in gateway.writes()], gateway.violations) == (["ok", outcome, "ok"], [])
    assert ("2" in world.cloud.elbv2.tags[world.blue]) == (kind == "drop_reply")


def test_silence_is_never_answered(gateway):
    gateway.inject("silence", always=True)
    with pytest.raises(ReadTimeoutError):
        client(gateway, "elbv2", timeout=0.05).describe_target_groups()


def test_callbacks_run_around_the_call(gateway):
    seen = []
    for moment in ("after", "before"):
        gateway.inject(moment, run=lambda call: seen.append(call.outcome))
    post(gateway, LIST_GROUPS)
    assert seen == ["pending", "ok"]


def test_the_flipped_switches_delay_the_role_and_lose_a_reply():
    world = World(FLIPPED)
    world.create_service()
    world.codedeploy("CreateApplication", applicationName="app", computePlatform="ECS")
    with Gateway(world.cloud) as gateway:
        codedeploy = client(gateway, "codedeploy")
        for _ in range(4):
            with pytest.raises((ClientError, ConnectionClosedError)):
                codedeploy.create_deployment_group(**world.group_request())
    refused = ["InvalidRoleException"] * 2
    assert [call.outcome for call in gateway.journal] == [
        *refused,
        "dropped",
        "DeploymentGroupAlreadyExistsException",
    ]


def test_a_rate_limit_allows_a_burst_and_then_refills(world, gateway):
    def admitted(count):
        return [post(gateway, LIST_GROUPS) for _ in range(count)].count(200)

    gateway.limit_rates({"elbv2": Rate(per_second=2, burst=3)})
    assert admitted(5) == 3
    assert [call.was_throttled for call in gateway.journal] == [False, False, False, True, True]
    administrator = Gateway.administrator.access_key, Gateway.administrator.secret_key
    assert post(gateway, LIST_GROUPS, keys=administrator) == 200
    assert client(gateway, "codedeploy").get_deployment_group(**GROUP)
    world.advance(1)
    assert admitted(5) == 2
    world.advance(60)
    assert admitted(5) == 3
    gateway.limit_rates({})
    assert admitted(5) == 5


def test_writes_can_have_a_rate_limit_of_their_own(gateway):
    gateway.limit_rates({"codedeploy": Rate(1, 1), "codedeploy writes": Rate(1, 1)})
    codedeploy = client(gateway, "codedeploy")
    codedeploy.create_application(applicationName="first")
    with pytest.raises(ClientError, match="ThrottlingException"):
        codedeploy.create_application(applicationName="second")
    assert codedeploy.get_application(applicationName="first")
