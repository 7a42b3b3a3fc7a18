"""The example that opens each type's page: put into fargate.yaml, it must do what the page says."""

import pytest

from generate import REFERENCE, describe
from localaws.account import BOOTSTRAP, RELEASED_EXAMPLES, SURROUNDINGS
from localaws.stack.template import load_template
from reference_tables import page_name
from tooling.linting import findings
from tooling.markdown import first_code_block

SERVICE = "Custom::BlueGreenService"


def example_of(name):
    example = load_template(first_code_block(REFERENCE / page_name(name), "yaml"))
    assert name in [resource["Type"] for resource in example.values()]
    return example


@pytest.fixture
def template():
    """Every page's example at once. A resource replaces the one of the same logical id."""
    template = load_template(RELEASED_EXAMPLES / "fargate.yaml")
    for name in (described["name"] for described in describe(BOOTSTRAP)):
        if name != SERVICE:  # It takes the place of several others, so it has a test of its own.
            template["Resources"].update(example_of(name))
    return template


def test_the_examples_pass_the_lint_rules(template):
    assert findings(template) == []


def test_the_examples_deploy_a_release_and_keep_its_traffic_through_edits(make_aws, template):
    aws = make_aws()
    stack = aws.create_stack(template, "shop", Image="web:1")
    assert stack.status == "CREATE_COMPLETE"
    assert stack.attribute("Deployment", "DeploymentId") == ""
    first_revision = stack.ref("TaskDefinition")
    aws.cloud.settle()

    assert stack.update(Image="web:2").status == "UPDATE_COMPLETE"
    assert stack.ref("InitialTaskDefinition") == first_revision != stack.ref("TaskDefinition")

    renewed = SURROUNDINGS["CertificateArn"].replace("first", "renewed")
    assert stack.update(CertificateArn=renewed).status == "UPDATE_COMPLETE"
    conditions = [{"Field": "path-pattern", "Values": ["/v2/*"]}]
    assert stack.edit("ApiRule", Priority=20, Conditions=conditions).status == "UPDATE_COMPLETE"
    for route in ("ProductionListener", "ApiRule"):
        assert aws.cloud.traffic(stack.ref(route)) == {
            stack.attribute("GreenTargetGroup", "TargetGroupName"): 100
        }
        assert aws.cloud.serving(stack.ref(route)) == {"shop-web:2"}

    servers = aws.cloud.elbv2.target_groups[stack.ref("ServerTargetGroup")]
    assert set(servers.registered()) == {("10.0.1.10", 80), ("10.0.1.11", 8080)}

    assert stack.delete().status == "DELETE_COMPLETE"
    assert not aws.cloud.leftovers()


def test_the_services_example_is_edited_and_released(make_aws):
    template = load_template(RELEASED_EXAMPLES / "fargate.yaml")
    for name in ("InitialTaskDefinition", "InitialSubnets", "InitialSecurityGroups", "Deployment"):
        del template["Resources"][name]
    del template["Outputs"]
    template["Resources"].update(example_of(SERVICE))
    assert findings(template) == []

    aws = make_aws(provider_parameters={"TaskRoleArns": "*"})
    stack = aws.create_stack(template, "shop", Image="web:1")
    assert stack.edit("Service", DesiredCount=3).status == "UPDATE_COMPLETE"
    assert stack.update(Image="web:2").status == "UPDATE_COMPLETE"
    assert aws.cloud.serving(stack.ref("ProductionListener")) == {"shop-web:2"}
