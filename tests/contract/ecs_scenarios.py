"""The fault sweep's scenarios for a service under ECS's own blue/green."""

from dataclasses import replace

from contract.scenarios import deletion, in_order, rollback, update
from contract.site import Site
from contract.subjects import ASSOCIATION, LISTENER, NOT_FOUND, RULE

CANARY = {"strategy": "CANARY", "canaryConfiguration": {"canaryPercent": 10, "canaryBakeTimeInMinutes": 1}}


def hand_to_ecs(site: Site, production: str) -> None:
    """ECS's first deployment takes the service to green, while all the templates name blue."""
    route = site.cloud.elbv2.route(production)
    rule = route.listener.default_rule_arn if route is route.listener else production
    advanced = {"alternateTargetGroupArn": "$Green", "productionListenerRule": rule}
    entry = {"targetGroupArn": "$Blue", "containerName": "web", "containerPort": 80}
    site.call(
        "ecs",
        "UpdateService",
        cluster="main",
        service="web",
        deploymentController={"type": "ECS"},
        deploymentConfiguration={"strategy": "BLUE_GREEN", "bakeTimeInMinutes": 5},
        loadBalancers=[entry | {"advancedConfiguration": advanced}],
    )
    site.cloud.settle(site.aws.clock.advance)
    assert site.cloud.traffic(production) == {"green": 100}


def serve_through_subject(site: Site) -> None:
    site.apply()
    site.cloud.settle()
    hand_to_ecs(site, site.id)


def serve_through_foundation(site: Site) -> None:
    site.apply()
    hand_to_ecs(site, site.foundation.ref("Production"))


def start_canary(site: Site) -> None:
    site.call(
        "ecs",
        "UpdateService",
        cluster="main",
        service="web",
        forceNewDeployment=True,
        deploymentConfiguration=CANARY,
    )


def close_for_maintenance(site: Site) -> None:
    site.apply({"Actions": NOT_FOUND})


_LISTENER, _RULE, _ASSOCIATION = (
    replace(subject, prepare=lambda site: None) for subject in (LISTENER, RULE, ASSOCIATION)
)

ECS_SCENARIOS = {
    scenario.name: scenario
    for scenario in (
        replace(rollback(_LISTENER, "ecs-rollback", LISTENER.change), arrange=serve_through_subject),
        replace(
            update(_RULE, "ecs-resume", {}), arrange=in_order(serve_through_subject, close_for_maintenance)
        ),
        deletion(_ASSOCIATION, "ecs-delete-while-shifting", in_order(serve_through_foundation, start_canary)),
    )
}
