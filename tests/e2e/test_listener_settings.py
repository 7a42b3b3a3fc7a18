"""Listeners and rules take the native properties, send only what changed, and reset what was removed."""

import json
import subprocess

import pytest
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from e2e.routed_service import (
    ACTIONS,
    COGNITO,
    EDITS,
    KINDS,
    NATIVE_TYPES,
    NEW_CERTIFICATE,
    NOT_FOUND,
    OWNER,
    SECRET,
    RoutedService,
    edited,
    forward,
    login,
    ref,
    with_login,
)
from localaws.account import BOOTSTRAP
from localaws.switches import Switches

each_kind = pytest.mark.parametrize("kind", KINDS)

TRUST_STORE = "arn:aws:elasticloadbalancing:us-east-1:111122223333:truststore/clients/0123456789abcdef"
JWT = {
    "Type": "jwt-validation",
    "JwtValidationConfig": {
        "JwksEndpoint": "https://login.example.com/keys",
        "Issuer": "https://login.example.com",
        "AdditionalClaims": [{"Format": "single-string", "Name": "aud", "Values": ["web"]}],
    },
}
REDIRECT = {"Type": "redirect", "RedirectConfig": {"StatusCode": "HTTP_301", "Host": "example.com"}}
PAGE = {
    "Type": "fixed-response",
    "FixedResponseConfig": {"StatusCode": "503", "MessageBody": " <b>Soon</b>\n"},
}
REWRITE = {"Type": "url-rewrite", "UrlRewriteConfig": {"Rewrites": [{"Regex": "^/api", "Replace": ""}]}}
CONDITIONS = [
    {"Field": "host-header", "HostHeaderConfig": {"RegexValues": ["^a\\.example\\.com$"]}},
    {"Field": "http-header", "HttpHeaderConfig": {"HttpHeaderName": "X-Team", "Values": ["a"]}},
    {"Field": "http-request-method", "HttpRequestMethodConfig": {"Values": ["GET"]}},
    {"Field": "query-string", "QueryStringConfig": {"Values": [{"Key": "v", "Value": "2"}]}},
    {"Field": "source-ip", "SourceIpConfig": {"Values": ["10.0.0.0/8"]}},
]
ATTRIBUTES = [
    {"Key": "routing.http.response.server.enabled", "Value": "false"},
    {"Key": "routing.http.response.x_frame_options.header_value", "Value": "DENY"},
]


def holds(actual, given):
    """Whether AWS has all that was given, beside whatever it fills in."""
    if isinstance(given, dict):
        return all(holds(actual.get(name), value) for name, value in given.items())
    if isinstance(given, list):
        return len(actual) == len(given) and all(map(holds, actual, given))
    return actual == given


def described(site, kind):
    route = site.route(kind)
    if kind == "Listener":
        attributes = [{"Key": key, "Value": value} for key, value in route.attributes.items()]
        return {**route.settings, "ListenerAttributes": attributes}
    return {name: getattr(route, name.lower()) for name in ("Priority", "Conditions", "Transforms")}


def native_paths(schema, node, prefix=""):
    node = schema["definitions"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    if "items" in node:
        yield from native_paths(schema, node["items"], prefix)
    for name, member in node.get("properties", {}).items():
        yield prefix + name
        yield from native_paths(schema, member, f"{prefix}{name}.")


def our_paths(properties, prefix=""):
    for each in properties:
        yield prefix + each["name"]
        yield from our_paths(each.get("members", []), f"{prefix}{each['name']}.")


@each_kind
def test_no_property_or_attribute_of_the_native_type_is_missing(kind):
    types = json.loads(subprocess.run([BOOTSTRAP, "--describe"], capture_output=True, check=True).stdout)
    name = NATIVE_TYPES[kind].replace("AWS::ElasticLoadBalancingV2::", "Custom::BlueGreen")
    (ours,) = (each for each in types if each["name"] == name)
    schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", NATIVE_TYPES[kind]).schema
    native = {*native_paths(schema, schema), "Tags.Key", "Tags.Value"}
    attributes = {pointer.removeprefix("/properties/") for pointer in schema["readOnlyProperties"]}
    assert f"{ACTIONS[kind]}.ForwardConfig.TargetGroups.Weight" in native
    assert native - attributes - set(our_paths(ours["properties"])) == set()
    assert attributes <= {each["name"] for each in ours["attributes"]}


def test_ref_and_attributes_are_those_of_the_native_types(aws):
    site = RoutedService(aws)
    stack = site.stack
    pair = {"LiveTargetGroupArn": stack.ref("Blue"), "IdleTargetGroupArn": stack.ref("Green"), "Warnings": ""}
    assert stack.resources["Listener"].attributes == {
        "ListenerArn": site.route("Listener").arn,
        "DefaultRuleArn": site.route("Listener").default_rule_arn,
        **pair,
    }
    assert stack.resources["Rule"].attributes == {
        "RuleArn": site.route("Rule").arn,
        "IsDefault": "false",
        **pair,
    }


@pytest.mark.parametrize(
    ("kind", "name", "value", "write"),
    [
        ("Listener", "Certificates", NEW_CERTIFICATE, None),
        ("Listener", "Port", 444, None),
        ("Listener", "SslPolicy", "ELBSecurityPolicy-TLS13-1-2-2021-06", None),
        ("Listener", "MutualAuthentication", {"Mode": "verify", "TrustStoreArn": TRUST_STORE}, None),
        ("Listener", "ListenerAttributes", ATTRIBUTES, "ModifyListenerAttributes Attributes"),
        ("Rule", "Priority", 11, "SetRulePriorities RulePriorities"),
        ("Rule", "Conditions", CONDITIONS, None),
        ("Rule", "Transforms", [REWRITE], None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_what_changed_is_sent_and_going_back_resets_it(make_aws, kind, name, value, write):
    site = RoutedService(make_aws())
    template, before, arn = site.stack.template, site.aws.cloud.snapshot(), site.stack.ref(kind)
    assert site.edit(kind, **{name: value}) == [write or f"Modify{kind} {name}"]
    assert holds(described(site, kind), {name: value}) and site.stack.ref(kind) == arn
    assert site.edit(kind, ServiceTimeout=600) == []
    assert len(site.update(template)) == 1
    assert site.aws.cloud.snapshot() == before


def test_a_create_sets_every_property_and_then_finds_nothing_to_change(make_aws):
    given = {
        "Listener": {"MutualAuthentication": {"Mode": "passthrough"}, "ListenerAttributes": ATTRIBUTES},
        "Rule": {"Conditions": CONDITIONS, "Transforms": [REWRITE]},
    }
    site = RoutedService(make_aws(), **given)
    assert all(holds(described(site, kind), given[kind]) for kind in KINDS)
    assert described(site, "Listener")["SslPolicy"] == "ELBSecurityPolicy-2016-08"
    operations = [call.operation for call in site.aws.gateway.writes()]
    assert operations == ["CreateListener", "ModifyListenerAttributes", "CreateRule"]


@pytest.mark.parametrize(
    "action", [login(Scope="openid email"), COGNITO, JWT, REDIRECT, PAGE], ids=lambda action: action["Type"]
)
def test_every_type_of_action_is_written_once_as_given(make_aws, action):
    site = RoutedService(make_aws())
    actions = [action] if action in (REDIRECT, PAGE) else [action, forward()]
    for kind in KINDS:
        assert site.edit(kind, **{ACTIONS[kind]: actions}) == [f"Modify{kind} {ACTIONS[kind]}"]
        assert holds(site.route(kind).actions[0], action)
        assert site.edit(kind, ServiceTimeout=600) == []


def test_the_same_rule_in_other_words_is_no_change(make_aws):
    site = RoutedService(make_aws(), Rule=with_login("Rule"))
    other_words = {
        "Priority": " 10 ",
        "Conditions": {"field": "Path-Pattern", "PathPatternConfig": {"Values": ["/api/*", ""]}},
        "Actions": [forward("Green") | {"Order": 20}, login(Scope="openid") | {"Order": 10}],
        "TargetGroupArns": ["blue", "green"],
    }
    assert site.edit("Rule", **other_words) == []


def test_the_protocol_can_change_both_ways(make_aws):
    site = RoutedService(make_aws())
    template, before = site.stack.template, site.aws.cloud.snapshot()
    assert site.edit("Listener", Protocol="HTTP", Port=80, Certificates=None) == [
        "ModifyListener Port Protocol"
    ]
    site.update(template)
    assert site.aws.cloud.snapshot() == before


@each_kind
def test_tags_converge_and_other_peoples_are_left_alone(make_aws, kind):
    site = RoutedService(make_aws(), **{kind: {"Tags": [{"Key": "a.b", "Value": "1"}, {"Key": "c"}]}})
    ours = {key: site.tags(kind)[key] for key in (OWNER, "cfn-bluegreen:created-by")}
    site.aws.cloud.elbv2.tags[site.stack.ref(kind)]["theirs"] = "kept"
    assert site.edit(kind, Tags=[{"Key": "c", "Value": "2"}]) == ["AddTags Tags", "RemoveTags TagKeys"]
    assert site.tags(kind) == ours | {"c": "2", "theirs": "kept"}


@each_kind
def test_an_update_converges_from_what_aws_holds(make_aws, kind):
    site = RoutedService(make_aws())
    before = site.aws.cloud.snapshot()
    site.aws.cloud.call("elbv2", f"Modify{kind}", **{f"{kind}Arn": site.stack.ref(kind)}, **EDITS[kind])
    assert site.edit(kind, ServiceTimeout=600) == [f"Modify{kind} {next(iter(EDITS[kind]))}"]
    assert site.aws.cloud.snapshot() == before


@each_kind
def test_a_secret_is_compared_with_the_old_properties_and_never_shown(make_aws, kind):
    site = RoutedService(make_aws(), **{kind: with_login(kind)})
    assert ACTIONS[kind] not in site.edit(kind, **EDITS[kind])[0]
    site.aws.cloudformation.fail_after(kind)
    writes = site.failed_edit(kind, **with_login(kind, "second-s3cret"))
    assert len(writes) == 4  # A rollback runs three times, and cannot see that the secret is back.
    assert site.secret(kind) == SECRET

    site.edit(kind, **with_login(kind, "third-s3cret"))
    site.edit(kind, **with_login(kind, None, UseExistingClientSecret=True, Scope="email"))
    assert site.secret(kind) == "third-s3cret"

    for mistake in (["fourth-s3cret", "b"], "{{resolve:fifth-s3cret}}"):
        site.failed_edit(kind, **with_login(kind, mistake))
        assert "ClientSecret" in site.stack.reason(kind)
    assert "s3cret" not in site.aws.function.log + str(site.stack.events)


@each_kind
def test_a_denied_write_of_a_secret_names_the_cause_and_still_rolls_back(make_aws, kind):
    site = RoutedService(make_aws(), **{kind: with_login(kind)})
    site.aws.gateway.inject("deny", f"Modify{kind}", always=True)
    site.failed_edit(kind, **with_login(kind, "second-s3cret"))
    assert f"Modify{kind}" in site.stack.reason(kind) and "rollback left the actions" in site.warnings(kind)
    assert site.secret(kind) == SECRET and "s3cret" not in site.aws.function.log + str(site.stack.events)


def test_a_new_rule_has_no_secret_to_keep(make_aws):
    stack = make_aws().create_stack(edited(Rule=with_login("Rule", None, UseExistingClientSecret=True)))
    assert (
        stack.status == "ROLLBACK_COMPLETE" and "needs AuthenticateOidcConfig.ClientSecret" in stack.reason()
    )


@pytest.mark.parametrize(
    ("kind", "mistakes", "words"),
    [
        (
            "Listener",
            {"SslPolcy": "x", "Port": 0, "Certificates": None},
            ["SslPolicy", "Port", "Certificates"],
        ),
        (
            "Listener",
            {"DefaultActions": [{"Type": "forward"}, NOT_FOUND]},
            ["DefaultActions[0]", "exactly one"],
        ),
        ("Listener", {"TargetGroupArns": ["blue", ref("Blue")]}, ["two different"]),
        ("Listener", {"TargetGroupArns": ["blue", "gren"]}, ["gren does not exist"]),
        ("Listener", {"Tags": [{"Key": OWNER, "Value": "me"}]}, ["reserved"]),
        ("Rule", {"Actions": [{"Type": "redirect"}], "ECSService": None}, ["RedirectConfig", "ECSService"]),
        ("Rule", {"Actions": [{"Type": "forward", "TargetGroupArn": "gone"}]}, ["gone does not exist"]),
        ("Rule", {"Conditions": [{"Field": "source-ip", "Values": ["10.0.0.0/8"]}]}, ["Conditions[0]"]),
    ],
)
def test_mistakes_are_reported_together_before_any_write(make_aws, kind, mistakes, words):
    site = RoutedService(make_aws())
    assert site.failed_edit(kind, **mistakes) == []
    assert [word for word in words if word not in site.stack.reason(kind)] == []


def test_an_update_that_aws_refuses_half_way_keeps_its_id_and_is_rolled_back(make_aws):
    site = RoutedService(make_aws())
    before, arn = site.aws.cloud.snapshot(), site.stack.ref("Listener")
    unknown = [{"Key": "unknown", "Value": "1"}]
    site.failed_edit("Listener", Port=444, Tags=[{"Key": "a", "Value": "1"}], ListenerAttributes=unknown)
    for part in ("ModifyListenerAttributes", "ValidationError", "'unknown' is not recognized"):
        assert part in site.stack.reason("Listener")
    assert site.aws.cloud.snapshot() == before and site.stack.ref("Listener") == arn


def test_rewrites_in_another_order_are_written(make_aws):
    def transforms(*patterns):
        rewrites = [{"Regex": each, "Replace": "/"} for each in patterns]
        return [{"Type": "url-rewrite", "UrlRewriteConfig": {"Rewrites": rewrites}}]

    site = RoutedService(make_aws(), Rule={"Transforms": transforms("^/a", "^/b")})
    assert site.edit("Rule", Transforms=transforms("^/b", "^/a")) == ["ModifyRule Transforms"]
    assert site.route("Rule").transforms == transforms("^/b", "^/a")
    assert site.edit("Rule", ServiceTimeout=600) == []

    site.failed_edit("Rule", Conditions=[{"Field": "path-pattern", "Values": list("abcdef")}])
    assert "only have '5' condition values" in site.stack.reason("Rule")


def test_a_new_certificate_is_waited_for_but_not_for_ever(make_aws):
    site = RoutedService(make_aws(Switches(new_certificate_lag_seconds=20)))
    site.edit("Listener", **EDITS["Listener"])
    missed = {call.operation for call in site.aws.gateway.journal if call.outcome == "CertificateNotFound"}
    assert missed == {"CreateListener", "ModifyListener"}

    site.aws.cloud.switches = Switches(new_certificate_lag_seconds=3600)
    began = site.aws.clock.now()
    site.failed_edit(
        "Listener", Certificates=[{"CertificateArn": NEW_CERTIFICATE[0]["CertificateArn"] + "x"}]
    )
    assert "CertificateNotFound" in site.stack.reason("Listener") and site.aws.clock.now() - began < 240
