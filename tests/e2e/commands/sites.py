"""Services that no stack of ours has made, and the ways in which they go wrong."""

from e2e.routed_service import KINDS, TEMPLATE, RoutedService, edited, made_native, weighted
from localaws.account import LocalAws
from localaws.stack.template import Json, load_template

NATIVE = made_native(load_template(TEMPLATE), *KINDS)
ATTACHED = edited(
    NATIVE,
    Listener={"DefaultActions": [weighted(Blue=1, Green=0)]},
    Rule={"Actions": [weighted(Blue=1, Green=0)]},
)


def with_listener(template: Json, logical_id: str, port: int, *actions: Json) -> Json:
    listener = template["Resources"]["Listener"]
    properties = listener["Properties"] | {"Port": port, "DefaultActions": list(actions)}
    added = listener | {"Properties": properties, "DependsOn": ["Blue", "Green", "Spare"]}
    return template | {"Resources": template["Resources"] | {logical_id: added}}


def with_test_listener(template: Json, *actions: Json) -> Json:
    body = edited(with_listener(template, "Test", 8443, *actions))
    (pair,) = body["Resources"]["Group"]["Properties"]["LoadBalancerInfo"]["TargetGroupPairInfoList"]
    pair["TestTrafficRoute"] = {"ListenerArns": [{"Ref": "Test"}]}
    return body


def settled(aws: LocalAws, template: Json = ATTACHED, /, **changes: Json) -> RoutedService:
    site = RoutedService(aws, template, **changes)
    aws.cloud.settle()
    return site


def overwrite(site: RoutedService, *logical_ids: str, **weights: int) -> None:
    """Does to the routes what an update of a native listener or rule does after a swap."""
    for logical_id in logical_ids:
        site.set_weights(logical_id, **weights or {"Blue": 1, "Green": 0})
    assert {breach.actor for breach in site.aws.cloud.breaches} <= {"user"}
    site.aws.cloud.breaches.clear()
    site.aws.cloud.settle()


def answering_503(aws: LocalAws, template: Json = ATTACHED, /, **changes: Json) -> RoutedService:
    site = settled(aws, template, **changes).swap()
    overwrite(site, *KINDS)
    return site


def unhealthy(aws: LocalAws) -> RoutedService:
    """Its targets fail their health checks, and ECS leaves the tasks running."""
    site = settled(aws, Service={"HealthCheckGracePeriodSeconds": 3600})
    for target in aws.cloud.elbv2.target_groups[site.stack.ref("Blue")].targets.values():
        target.fails_checks = True
    aws.cloud.settle()
    return site
