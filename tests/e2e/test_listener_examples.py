"""The released shared-alb.yaml and nlb.yaml, through create, deployments, edits and delete."""

from dataclasses import replace

import pytest

from e2e.routed_service import NEW_CERTIFICATE, SECRET
from localaws.account import RELEASED_EXAMPLES
from localaws.switches import FLIPPED, USUAL


def update(stack, **parameters):
    assert stack.update(**parameters).status == "UPDATE_COMPLETE", stack


def test_two_services_share_a_listener_and_deploy_on_their_own(aws):
    images = {"ApiImage": "api:1", "AdminImage": "admin:1"}
    stack = aws.create_stack(
        RELEASED_EXAMPLES / "shared-alb.yaml", **images, OidcClientId="web", OidcClientSecret=SECRET
    )
    assert stack.status == "CREATE_COMPLETE", stack

    def serving():
        return aws.cloud.serving(stack.ref("ApiRule")) | aws.cloud.serving(stack.ref("AdminRule"))

    assert serving() == {"app-api:1", "app-admin:1"}
    update(stack, ApiImage="api:2")
    assert serving() == {"app-api:2", "app-admin:1"}
    update(stack, AdminImage="admin:2")
    certificate = NEW_CERTIFICATE[0]["CertificateArn"]
    update(
        stack,
        ApiPath="/v2/*",
        AdminHost="ops.example.com",
        OidcClientSecret="new-s3cret",
        CertificateArn=certificate,
    )
    assert serving() == {"app-api:2", "app-admin:2"}

    aws.cloudformation.parallel = True
    update(stack, ApiImage="api:3", AdminImage="admin:3", OidcClientId="other")
    assert serving() == {"app-api:3", "app-admin:3"}
    login = aws.cloud.elbv2.route(stack.ref("AdminRule")).actions[0]["AuthenticateOidcConfig"]
    assert (login["ClientId"], login["ClientSecret"]) == ("other", "new-s3cret")
    assert "s3cret" not in aws.function.log + str(stack.events)
    assert stack.delete().status == "DELETE_COMPLETE" and aws.cloud.leftovers() == []


@pytest.mark.parametrize(
    "switches",
    [USUAL, replace(FLIPPED, nlb_takes_weights=False, nlb_rules_described=False)],
    ids=["usual", "older"],
)
def test_a_network_listener_forwards_to_the_live_group_alone(aws):
    stack = aws.create_stack(RELEASED_EXAMPLES / "nlb.yaml", Image="web:1")
    assert stack.status == "CREATE_COMPLETE", stack
    listener = aws.cloud.elbv2.listener(stack.ref("ProductionListener"))

    def edit(**properties):
        assert stack.edit("ProductionListener", **properties).status == "UPDATE_COMPLETE", stack
        assert listener.weights() == {stack.ref("GreenTargetGroup"): 1}

    assert listener.weights() == {stack.ref("BlueTargetGroup"): 1}
    update(stack, Image="web:2")
    edit(ListenerAttributes=[{"Key": "tcp.idle_timeout.seconds", "Value": 60}])
    assert listener.attributes == {"tcp.idle_timeout.seconds": "60"}
    edit(ListenerAttributes=None, Protocol="TLS", Certificates=NEW_CERTIFICATE, AlpnPolicy=["HTTP2Only"])
    assert listener.attributes == {} and listener.settings["AlpnPolicy"] == ["HTTP2Only"]
    edit(AlpnPolicy=None)
    assert listener.settings["AlpnPolicy"] == ["None"]

    stack.edit("ProductionListener", ListenerAttributes=[{"Key": "tcp.idle_timeout.seconds", "Value": 60}])
    assert "ListenerAttributes cannot be used with Protocol TLS" in stack.reason()
    assert stack.attribute("ProductionListener", "DefaultRuleArn") == listener.arn

    update(stack, Image="web:3")
    assert aws.cloud.serving(listener.arn) == {"app-web:3"}
    assert stack.delete().status == "DELETE_COMPLETE" and aws.cloud.leftovers() == []
