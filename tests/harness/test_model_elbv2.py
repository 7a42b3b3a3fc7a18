"""The ELBv2 model has AWS's traps."""

import pytest

from harness.small_world import World, forward
from localaws.errors import AwsError
from localaws.switches import FLIPPED, Switches

ENDPOINTS = ("Issuer", "AuthorizationEndpoint", "TokenEndpoint", "UserInfoEndpoint", "ClientId")
OIDC = dict.fromkeys(ENDPOINTS, "https://idp.example") | {"ClientSecret": "secret"}


@pytest.fixture
def world():
    return World()


def test_a_described_rule_is_not_a_valid_modification(world):
    secure = world.listener(443, world.blue, Protocol="HTTPS", Certificates=[{"CertificateArn": "arn:cert"}])
    login = {"Type": "authenticate-oidc", "Order": 1, "AuthenticateOidcConfig": OIDC}
    arn = world.rule(1, login, forward({world.blue: 1}) | {"Order": 2}, listener=secure)
    (rule,) = world.elbv2("DescribeRules", RuleArns=[arn])["Rules"]
    with pytest.raises(AwsError, match="both Values and 'PathPatternConfig'"):
        world.elbv2("ModifyRule", RuleArn=arn, Conditions=rule["Conditions"])
    with pytest.raises(AwsError, match="either specify a client secret"):
        world.elbv2("ModifyRule", RuleArn=arn, Actions=rule["Actions"])
    rule["Actions"][0]["AuthenticateOidcConfig"]["UseExistingClientSecret"] = True
    rule["Actions"][1] |= forward({world.blue: 1, world.green: 0})
    with pytest.raises(AwsError, match="both 'TargetGroupArn' and 'ForwardConfig'"):
        world.elbv2("ModifyRule", RuleArn=arn, Actions=rule["Actions"])
    del rule["Actions"][1]["TargetGroupArn"]
    world.elbv2("ModifyRule", RuleArn=arn, Actions=rule["Actions"])
    assert world.cloud.elbv2.rule(arn).actions[0]["AuthenticateOidcConfig"]["ClientSecret"] == "secret"


def test_a_sticky_group_is_refused_in_a_weighted_action(world):
    sticky = [{"Key": "stickiness.enabled", "Value": "true"}]
    world.elbv2("ModifyTargetGroupAttributes", TargetGroupArn=world.blue, Attributes=sticky)
    with pytest.raises(AwsError, match="must enable group stickiness"):
        world.rule(1, forward({world.blue: 1, world.green: 0}))


def test_an_identical_listener_is_returned_and_another_is_refused(world):
    assert world.listener(80, world.blue) == world.production
    with pytest.raises(AwsError, match="DuplicateListener"):
        world.listener(80, world.green)


def test_priorities_are_unique_but_can_be_swapped(world):
    first, second = (world.rule(priority, forward({world.blue: 1})) for priority in (1, 2))
    swap = [{"RuleArn": first, "Priority": 2}, {"RuleArn": second, "Priority": 1}]
    with pytest.raises(AwsError, match="Priority '2' is currently in use"):
        world.elbv2("SetRulePriorities", RulePriorities=swap[:1])
    world.elbv2("SetRulePriorities", RulePriorities=swap)
    rules = world.elbv2("DescribeRules", ListenerArn=world.production)["Rules"]
    assert ([each["Priority"] for each in rules], rules[0]["RuleArn"]) == (["1", "2", "default"], second)


@pytest.mark.parametrize(
    ("tags", "error"),
    [
        ({f"k{n}": "" for n in range(51)}, "TooManyTags"),
        ({"k": "a,b"}, "pattern"),
        ({"k": "v" * 257}, "length"),
    ],
)
def test_tags_have_limits(world, tags, error):
    with pytest.raises(AwsError, match=error):
        world.elbv2(
            "AddTags", ResourceArns=[world.blue], Tags=[{"Key": k, "Value": v} for k, v in tags.items()]
        )


def test_a_target_is_its_id_and_port_and_passes_through_every_state(world):
    targets = [
        {"Id": "10.0.0.1"},
        {"Id": "10.0.0.1", "Port": 80},
        {"Id": "10.0.0.1", "Port": 81},
        {"Id": "10.0.0.2"},
    ]
    world.elbv2("RegisterTargets", TargetGroupArn=world.green, Targets=targets)
    assert world.health(world.green) == ["unused"] * 3
    world.rule(1, forward({world.blue: 1, world.green: 0}))
    assert world.health(world.green) == ["initial"] * 3
    world.cloud.elbv2.unhealthy_targets.add("10.0.0.2")
    world.elbv2("DeregisterTargets", TargetGroupArn=world.green, Targets=targets[:1])
    world.cloud.tick()
    assert world.health(world.green) == ["draining", "healthy", "unhealthy"]
    world.advance(300)
    assert world.health(world.green) == ["healthy", "unhealthy"]


def test_a_lambda_group_holds_one_function(world):
    group = world.target_group("functions", "lambda")
    functions = [{"Id": f"arn:aws:lambda:us-east-1:111122223333:function:{name}"} for name in "ab"]
    world.elbv2("RegisterTargets", TargetGroupArn=group, Targets=functions[:1])
    with pytest.raises(AwsError, match="TooManyTargets"):
        world.elbv2("RegisterTargets", TargetGroupArn=group, Targets=functions[1:])


def test_attachment_can_show_late_and_blocks_deletion():
    world = World(FLIPPED)
    reads = [world.elbv2("DescribeTargetGroups", Names=["blue"])["TargetGroups"][0] for _ in range(3)]
    assert [each["LoadBalancerArns"] for each in reads] == [[], [], [world.balancer]]
    with pytest.raises(AwsError, match="ResourceInUse"):
        world.elbv2("DeleteTargetGroup", TargetGroupArn=world.blue)


def test_a_network_load_balancer_may_refuse_a_weight():
    world = World(Switches(nlb_takes_weights=False))
    group = world.use_network_balancer()
    with pytest.raises(AwsError, match="cannot specify a target group weight"):
        world.listener(80, group, Protocol="TCP")
    plain = [{"Type": "forward", "TargetGroupArn": group}]
    listener = world.listener(80, group, Protocol="TCP", DefaultActions=plain)
    world.elbv2("ModifyListener", ListenerArn=listener, Port=81)
    with pytest.raises(AwsError, match="cannot specify a target group weight"):
        world.elbv2("ModifyListener", ListenerArn=listener, DefaultActions=[forward({group: 1})])


@pytest.mark.parametrize(("described", "count"), [(True, 1), (False, 0)])
def test_a_network_listener_may_have_no_rule_to_describe(described, count):
    world = World(Switches(nlb_rules_described=described))
    listener = world.listener(80, world.use_network_balancer(), Protocol="TCP")
    assert len(world.elbv2("DescribeRules", ListenerArn=listener)["Rules"]) == count
    assert world.elbv2("DescribeListeners", ListenerArns=[listener])["Listeners"][0]["DefaultActions"]
    assert world.elbv2("DescribeRules", ListenerArn=world.production)["Rules"]


def test_a_new_certificate_may_not_be_found_for_a_while():
    world = World(Switches(new_certificate_lag_seconds=60))
    old, new = ([{"CertificateArn": arn}] for arn in ("arn:old", "arn:new"))
    listener = world.listener(443, world.blue, Protocol="HTTPS", Certificates=old)
    world.cloud.settle()
    with world.cloud.acting_as("provider"):
        world.elbv2("ModifyListener", ListenerArn=listener, Certificates=old)
        for _ in range(2):
            with pytest.raises(AwsError, match="CertificateNotFound"):
                world.elbv2("ModifyListener", ListenerArn=listener, Certificates=new)
            world.advance(30)
        world.elbv2("ModifyListener", ListenerArn=listener, Certificates=new)


@pytest.mark.parametrize(
    "settings", [{"Protocol": "UDP"}, {"Protocol": "TLS", "Certificates": [{"CertificateArn": "arn:cert"}]}]
)
def test_tls_and_udp_listeners_have_no_attributes(world, settings):
    listener = world.listener(80, world.use_network_balancer(), Protocol="TCP")
    timeout = [{"Key": "tcp.idle_timeout.seconds", "Value": "60"}]
    world.elbv2("ModifyListenerAttributes", ListenerArn=listener, Attributes=timeout)
    world.elbv2("ModifyListener", ListenerArn=listener, **settings)
    assert world.cloud.elbv2.listener(listener).attributes == {}
    with pytest.raises(AwsError, match="not supported"):
        world.elbv2("DescribeListenerAttributes", ListenerArn=listener)
    with pytest.raises(AwsError, match="not supported"):
        world.elbv2("ModifyListenerAttributes", ListenerArn=listener, Attributes=timeout)


def test_a_new_rule_is_not_found_by_the_provider_until_time_has_passed_or_the_account_has_settled(world):
    for priority, wait in enumerate((lambda: world.advance(2), world.cloud.settle), 1):
        rule = world.rule(priority, forward({world.blue: 1}))
        with world.cloud.acting_as("provider"):
            with pytest.raises(AwsError, match="RuleNotFound"):
                world.elbv2("DescribeRules", RuleArns=[rule])
            wait()
            assert world.elbv2("DescribeRules", RuleArns=[rule])["Rules"]
