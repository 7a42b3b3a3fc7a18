"""What CodeDeploy does to a deployment group's listeners, what it demands of them, and what it refuses."""

import pytest

from e2e.existing_stack import CANARY, ExistingStack, balancing, forward, like, refs, rule
from localaws.switches import Switches

REDIRECT = [
    {"Type": "redirect", "RedirectConfig": {"Protocol": "HTTPS", "Port": "443", "StatusCode": "HTTP_301"}}
]


def plain(actions):
    return like(
        "Production", ["Blue", "Green"], Protocol="HTTP", Port=80, Certificates=None, DefaultActions=actions
    )


def trigger(name, topic, region="us-east-1"):
    arn = f"arn:aws:sns:{region}:111122223333:{topic}"
    return {"TriggerName": name, "TriggerTargetArn": arn, "TriggerEvents": ["DeploymentFailure"]}


@pytest.mark.parametrize(
    ("departed", "rewrites"), [("kept", "always"), ("dropped", "on_gradual_create"), ("refused", "on_create")]
)
def test_a_replaced_idle_group_leaves_no_entry_to_fail_the_next_deployment(make_aws, departed, rewrites):
    site = ExistingStack(
        make_aws(Switches(departed_group=departed, group_write_rewrites=rewrites)),
        Association=None,
        Group={"DeploymentConfigName": CANARY},
        Red=like("Blue", Name="red"),
        Test={"DefaultActions": forward(Blue=1, Green=0)},
        Rule=rule("Production", 1, forward(Blue=1, Green=0)),
    )
    site.update(Group={"LoadBalancerInfo": balancing("blue", "red")})
    assert not any("green" in site.weights(route) for route in ("Production", "Test", "Rule"))
    site.deploy()
    assert site.traffic() == site.traffic("Test") == site.traffic("Rule") == {"red": 100}


@pytest.mark.parametrize("may_be_idle", [True, False])
def test_with_an_association_a_test_listener_may_start_on_the_idle_group(make_aws, may_be_idle):
    aws = make_aws(Switches(test_listener_may_be_idle=may_be_idle))
    site = ExistingStack(aws, Test={"DefaultActions": forward(Green=1)})
    site.deploy()
    assert site.traffic() == site.traffic("Test") == {"green": 100}


def test_if_codedeploy_refuses_both_groups_on_a_test_listener_the_association_can_leave_it_out(make_aws):
    site = ExistingStack(make_aws(Switches(test_listener_may_name_both=False)))
    refused = site.start_deployment()
    assert refused.status == "Failed" and site.traffic() == {"blue": 100}
    site.aws.cloud.settle(site.aws.clock.advance)
    site.update(Association={"ListenerArns": refs("Production")})
    site.deploy()


def test_two_production_listeners_are_refused_with_a_way_out_that_works(make_aws):
    site = ExistingStack(make_aws(), Plain=plain(forward(Blue=1)))
    both = balancing()
    both["TargetGroupPairInfoList"][0]["ProdTrafficRoute"]["ListenerArns"] = refs("Production", "Plain")
    reason = site.failed_update(Group={"LoadBalancerInfo": both})
    assert "List the HTTPS one, and give the other a redirect action" in reason

    site.update(Plain=plain(REDIRECT))
    site.deploy()
    assert site.traffic() == {"green": 100} and site.traffic("Plain") == {}


def test_a_production_listener_without_the_pair_is_named(make_aws):
    info = balancing(production="Plain", test=None)
    site = ExistingStack(
        make_aws(), Association=None, Plain=plain(REDIRECT), Group={"LoadBalancerInfo": info}
    )
    assert site.stack.ref("Plain").rpartition(":")[2] in site.warnings("Group")
    assert "forwards to neither" in site.warnings("Group")


def test_settings_that_codedeploy_would_refuse_fail_at_once_and_name_the_cause(make_aws):
    site = ExistingStack(make_aws(), Association=None)
    ready = {"DeploymentReadyOption": {"ActionOnTimeout": "STOP_DEPLOYMENT"}}
    mistakes = {
        "needs a WaitTimeInMinutes above 0": {"BlueGreenDeploymentConfiguration": ready},
        "TriggerName a twice": {"TriggerConfigurations": [trigger("a", "one"), trigger("a", "two")]},
        ":one twice": {"TriggerConfigurations": [trigger("a", "one"), trigger("b", "one")]},
        "its own Region, us-east-1": {"TriggerConfigurations": [trigger("a", "one", "eu-west-1")]},
    }
    began = site.aws.clock.now()
    for cause, properties in mistakes.items():
        assert cause in site.failed_update(Group=properties) and site.writes == []
    assert site.aws.clock.now() - began < 60
