"""The load balancer's reads may be some seconds old. No resource acts on one as if it could not be."""

import pytest

from e2e.existing_stack import ExistingStack, forward, like
from e2e.registration_site import A, B, Group, template
from e2e.routed_service import CANARY, KINDS, OWNER, RoutedService, renamed, with_login

ROUTE_READS = ("DescribeRules", "DescribeListeners")
JWT = {
    "Type": "jwt-validation",
    "JwtValidationConfig": {"JwksEndpoint": "https://id.example/keys", "Issuer": "https://id.example"},
}


def lag(aws, *reads):
    aws.clock.advance(5)  # The picture that lingers is not one in which the routes are too new to be found.
    aws.gateway.lag(10, *reads)


def test_late_tags_do_not_make_a_create_disown_what_it_made(make_aws, switches):
    aws = make_aws(switches)
    describe_tags = aws.cloud.elbv2.describe_tags

    def without_recent_tags(request):
        reply = describe_tags(request)
        for each in reply["TagDescriptions"]:
            if aws.cloud.now() < aws.cloud.elbv2.made_at.get(each["ResourceArn"], 0) + 10:
                each["Tags"] = []
        return reply

    aws.cloud.elbv2.describe_tags = without_recent_tags
    site = RoutedService(aws, Rule={"AdoptExisting": True})
    for kind in KINDS:
        assert site.tags(kind).keys() == {OWNER, "cfn-bluegreen:created-by"}


@pytest.mark.parametrize("config", [CANARY, "CodeDeployDefault.ECSAllAtOnce"])
def test_weights_from_before_a_shift_are_not_written_back(make_aws, config):
    site = RoutedService(make_aws())
    lag(site.aws, *ROUTE_READS)
    deployment = site.start_deployment(deploymentConfigName=config)
    if config == CANARY:
        site.aws.clock.advance(300)
        site.aws.cloud.settle()
    assert site.edit("Rule", **with_login("Rule")) == ["ModifyRule Actions"]
    assert site.finish(deployment) == "Succeeded"
    assert site.aws.cloud.serving(site.stack.ref("Rule")) == {"web:2"}
    assert site.warnings("Rule") == ""


def test_nor_does_an_association_copy_them(make_aws):
    site = ExistingStack(make_aws(), Association=None, Test={"DefaultActions": forward(Blue=1)})
    lag(site.aws, *ROUTE_READS)
    site.start_deployment()
    site.update(Association=like("Association"))
    assert site.traffic("Test") == site.traffic("Production") == {"green": 100}


def test_a_failed_update_does_not_correct_its_write_by_an_old_picture_of_the_service(make_aws):
    aws = make_aws()
    site = RoutedService(aws)
    aws.gateway.remember()
    site.swap()

    def fail_and_then_answer_late(_):
        aws.gateway.inject("deny", "DescribeServices")
        aws.gateway.inject("stale", "DescribeServices", nth=2, changes=99)

    aws.gateway.inject("after", "ModifyRule", run=fail_and_then_answer_late)
    site.failed_edit("Rule", **with_login("Rule"))
    assert any(call.was_stale for call in aws.gateway.journal)
    assert "is corrected" not in aws.function.log and site.traffic("Rule") == {"green": 100}


def test_weights_that_really_contradict_the_service_give_way_to_it(make_aws):
    site = RoutedService(make_aws())
    site.start_deployment()
    site.set_weights("Rule", Blue=1)
    site.edit("Rule", **with_login("Rule"))
    assert site.weights("Rule") == {"green": 1, "blue": 0}
    assert "weights were blue 1, but the service's live group is green" in site.warnings("Rule")


def test_a_rollback_brings_back_a_login_whose_removal_shows_late(make_aws):
    site = RoutedService(make_aws(), Rule={"Actions": [JWT, *forward(Blue=1)]})
    lag(site.aws, *ROUTE_READS)
    site.aws.cloudformation.fail_after("Rule")
    site.failed_edit("Rule", Actions=forward(Blue=1))
    assert [action["Type"] for action in site.route("Rule").actions] == ["jwt-validation", "forward"]


def test_the_cleanup_after_an_adoption_does_not_delete_on_old_tags(make_aws):
    site = RoutedService(make_aws())
    lag(site.aws, "DescribeTags")
    writes = site.update(renamed(site.stack.template, "Rule", "New", AdoptExisting=True))
    assert "DeleteRule" not in writes and site.traffic("New") == {"blue": 100}


def test_nor_does_it_deregister_on_old_claims(make_aws):
    aws = make_aws()
    group = Group(aws)
    stack = group.stack(A)
    aws.gateway.remember()
    # The new logical id reads its own claim, and the read after that is the cleanup's.
    aws.gateway.inject("after", "AddTags", run=lambda _: aws.gateway.inject("stale", "DescribeTags", nth=2))
    assert stack.update(template(aws, Renamed=group.holding(A))).status == "UPDATE_COMPLETE"
    assert any(call.was_stale for call in aws.gateway.journal)
    assert group.targets == {A} and aws.gateway.calls("DeregisterTargets") == []


def test_a_rollback_that_is_shown_its_earlier_target_does_not_empty_the_group(make_aws):
    aws = make_aws()
    group = Group(aws)
    stack = group.stack(A)
    lag(aws, "DescribeTargetHealth")
    left = []
    aws.gateway.inject("after", "DeregisterTargets", always=True, run=lambda _: left.append(group.targets))
    aws.cloudformation.fail_after("Targets")
    assert stack.update(template(aws, Targets=group.holding(B))).status == "UPDATE_ROLLBACK_COMPLETE"
    assert left == [{B}, {A}]
