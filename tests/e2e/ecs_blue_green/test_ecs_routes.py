"""The listener, the rule and the association, for a service that ECS itself deploys blue/green."""

import pytest

from e2e.ecs_blue_green.ecs_service import EcsService, under_ecs
from e2e.routed_service import ACTIONS, KINDS, NOT_FOUND, edited, forward, ref, with_login
from localaws.account import EXAMPLES, SURROUNDINGS
from localaws.switches import FLIPPED

RULE, ASSOCIATION = "Custom::BlueGreenListenerRule", "Custom::TargetGroupAssociation"
ADMIN = {
    "ListenerArn": ref("Listener"),
    "Priority": 30,
    "Conditions": [{"Field": "path-pattern", "Values": ["/admin/*"]}],
    "Actions": [forward()],
}


def close(site, kind, **service):
    site.update(edited(site.stack.template, Service=service, **{kind: {ACTIONS[kind]: [NOT_FOUND]}}))


def reopen(site, kind, **service):
    site.update(edited(site.stack.template, Service=service, **{kind: {ACTIONS[kind]: [forward()]}}))


def test_the_example_keeps_its_traffic_through_releases_and_edits(aws):
    stack = aws.create_stack(EXAMPLES / "ecs-blue-green.yaml", "shop", Image="web:1")
    assert (stack.status, stack.outputs["Warnings"]) == ("CREATE_COMPLETE", "")
    listener, groups = stack.ref("Listener"), set()
    for number in (2, 3):
        assert stack.update(Image=f"web:{number}").status == "UPDATE_COMPLETE"
        aws.cloud.settle(aws.clock.advance)
        renewed = f"{SURROUNDINGS['CertificateArn']}-{number}"
        assert (stack.update(CertificateArn=renewed).status, stack.outputs["Warnings"]) == (
            "UPDATE_COMPLETE",
            "",
        )
        assert aws.cloud.serving(listener) == {f"shop-web:{number}"}
        groups.add(stack.attribute("Listener", "LiveTargetGroupArn"))
    assert groups == {stack.ref("BlueTargetGroup"), stack.ref("GreenTargetGroup")}

    aws.cloud.ecs.crash_image("web:4")
    assert stack.update(Image="web:4").status == "UPDATE_ROLLBACK_COMPLETE"
    assert aws.cloud.serving(listener) == {"shop-web:3"}
    assert stack.delete().status == "DELETE_COMPLETE"
    assert aws.cloud.leftovers() == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_route_returns_from_maintenance_to_the_revisions_group(aws, kind):
    """With no task, neither the targets nor the route's weights show it. Both groups get a turn."""
    site = EcsService(aws, kind)
    assert site.live == ("green" if aws.cloud.switches.first_revision_in_alternate_group else "blue")
    for _ in range(2):
        live, idle = site.live, site.idle
        close(site, kind, DesiredCount=0)
        site.sit_out()
        reopen(site, kind, DesiredCount=2)
        assert (site.weights(kind), site.warnings(kind)) == ({live: 1, idle: 0}, "")
        assert site.images(kind)
        site.swap()


@pytest.mark.parametrize("kind", KINDS)
def test_a_write_waits_for_the_shift_but_not_for_the_bake_time(make_aws, kind):
    site = EcsService(make_aws(), kind)
    new = site.idle
    site.release_to_canary()
    stages = []
    site.aws.gateway.inject(
        "before", f"Modify{kind}", always=True, run=lambda _: stages.append(site.deployment.stage)
    )
    site.edit(kind, **with_login(kind))
    assert (stages, site.deployment.stage) == (["BAKE_TIME"], "BAKE_TIME")
    assert (site.live, site.warnings(kind)) == (new, "")
    assert site.stack.attribute(kind, "LiveTargetGroupArn") == site.stack.ref(new.title())
    assert (site.sit_out(), site.images(kind)) == ("SUCCESSFUL", {"web:2"})


def test_in_the_bake_time_the_target_is_live_and_after_a_rollback_the_source(aws):
    site = EcsService(aws)
    site.release_to_bake_time()
    close(site, "Rule")
    reopen(site, "Rule")
    assert site.images("Rule") == {"web:2"}

    close(site, "Rule")
    site.stop_deployment()
    reopen(site, "Rule")
    assert (site.deployment.status, site.images("Rule")) == ("ROLLBACK_SUCCESSFUL", {"web:1"})


def test_a_shift_that_outlasts_the_request_is_named(make_aws):
    site = EcsService(make_aws())
    site.release_to_canary()
    writes = site.failed_edit("Rule", **with_login("Rule"), ServiceTimeout=90)
    assert site.deployment.arn.rpartition("/")[2] in site.stack.reason()
    assert writes == []


def test_a_whole_shift_between_the_read_and_the_write_is_corrected(make_aws):
    site = EcsService(make_aws())
    site.call_service(deploymentConfiguration={"strategy": "BLUE_GREEN"})

    def shift(_):
        site.release()
        site.aws.cloud.settle()

    site.aws.gateway.inject("before", "ModifyRule", run=shift)
    site.edit("Rule", **with_login("Rule"))
    assert (site.sit_out(), site.images("Rule")) == ("SUCCESSFUL", {"web:2"})


@pytest.mark.parametrize("read", ["DescribeServices", "ListServiceDeployments", "DescribeServiceDeployments"])
def test_no_one_lagging_read_lets_a_write_into_a_shift(make_aws, read):
    site = EcsService(make_aws(FLIPPED))
    site.aws.gateway.lag(20, read)
    site.aws.clock.advance(60)
    site.release_to_canary()
    stages = []
    site.aws.gateway.inject(
        "before", "ModifyRule", always=True, run=lambda _: stages.append(site.deployment.stage)
    )
    site.edit("Rule", **with_login("Rule"))
    assert (stages, site.images("Rule")) == (["BAKE_TIME"], {"web:2"})


def test_a_description_from_before_a_rollback_does_not_bring_the_release_back(make_aws):
    site = EcsService(make_aws())
    site.release_to_bake_time()
    close(site, "Rule")
    site.aws.slow_down(task_stop=0)
    site.aws.gateway.lag(10, "DescribeServiceDeployments")
    site.stop_deployment()
    since = len(site.aws.gateway.calls("ModifyRule"))
    reopen(site, "Rule")
    assert len(site.aws.gateway.calls("ModifyRule")) == since + 1, "the first write was not the right one"
    assert site.images("Rule") == {"web:1"}


def test_any_other_route_to_the_pair_warns_and_does_answer_503(make_aws):
    site = EcsService(make_aws())
    site.add("Admin", RULE, **ADMIN)
    assert site.images("Admin") == {"web:1"}
    site.add("Association", ASSOCIATION, ListenerArns=[ref("Listener")])
    for name in ("Admin", "Association"):
        assert site.warnings(name).startswith("Rule 30 of ")
        assert site.warnings(name).count("will answer 503") == 1
    assert site.swap().images("Admin") == set()

    # The advice: the production rule takes that traffic too.
    template = edited(
        site.stack.template,
        Rule={"Conditions": [{"Field": "path-pattern", "Values": ["/api/*", "/admin/*"]}]},
    )
    del template["Resources"]["Admin"]
    site.update(template)
    site.edit("Association", ServiceTimeout=900)
    assert (site.warnings("Rule"), site.warnings("Association")) == ("", "")


def test_the_idle_group_is_put_back_since_ecs_cannot_deploy_without_it(make_aws):
    site = EcsService(make_aws())
    for mend in (
        lambda: site.edit("Rule", ServiceTimeout=900),
        lambda: site.add("Association", ASSOCIATION, ListenerArns=[ref("Listener")]),
    ):
        live = {site.live.title(): 1}
        for kind in KINDS:
            site.set_weights(kind, **live)
        site.release()
        assert site.sit_out() == "ROLLBACK_SUCCESSFUL"
        mend()
        site.swap()


def test_a_network_load_balancers_listener_is_the_production_rule(aws):
    tcp = {"Protocol": "TCP"}
    template = under_ecs(
        "Listener",
        LoadBalancer={"Type": "network"},
        Blue=tcp,
        Green=tcp,
        Listener=tcp | {"Certificates": None},
    )
    resources = template["Resources"]
    del resources["Rule"], resources["Service"]["DependsOn"]
    del resources["Service"]["Properties"]["LoadBalancers"][0]["AdvancedConfiguration"]["TestListenerRule"]
    stack = aws.create_stack(template)
    aws.cloud.settle(aws.clock.advance)
    assert stack.edit("Listener", Port=8443).status == "UPDATE_COMPLETE"
    assert (aws.cloud.serving(stack.ref("Listener")), stack.attribute("Listener", "Warnings")) == (
        {"web:1"},
        "",
    )
