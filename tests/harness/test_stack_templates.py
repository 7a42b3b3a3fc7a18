"""How the stack engine reads templates, and what it does with native resources."""

import pytest

from localaws.account import RELEASED_EXAMPLES
from localaws.stack.template import ValidationError, load_template

PREAMBLE = """
Parameters:
  Names: {Type: CommaDelimitedList, Default: "a, b"}
  Size: {Type: Number, Default: 2}
Mappings:
  Sizes: {"2": {Name: small}}
Conditions:
  Small: !Equals [!Ref Size, 2]
  Large: !And [!Not [!Condition Small], !Or [!Condition Small, !Equals [a, a]]]
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties: {RoleName: worker, AssumeRolePolicyDocument: {}}
  Skipped: {Type: AWS::S3::Bucket, Condition: Large}
Outputs:
  Result:
    Value: """


@pytest.fixture
def aws(make_aws):
    return make_aws()


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("[1, true, 2012-10-17, !Ref AWS::NoValue]", ["1", "true", "2012-10-17"]),
        ("!Join ['-', !Ref Names]", "a-b"),
        ("!Select [1, !Split [',', 'x,y']]", "y"),
        ("!Select [0, !GetAZs '']", "us-east-1a"),
        ("!GetAtt Role.Arn", "arn:aws:iam::111122223333:role/worker"),
        ("!Sub ['${AWS::StackName}/${Role}/${Size}/${X}/${!Kept}', {X: 1}]", "app/worker/2/1/${Kept}"),
        ("!If [Large, !Ref Skipped, none]", "none"),
        ("!FindInMap [Sizes, !Ref Size, Name]", "small"),
        ("!Base64 hi", "aGk="),
        (
            "!ImportValue cfn-bluegreen-ServiceToken",
            "arn:aws:lambda:us-east-1:111122223333:function:cfn-bluegreen",
        ),
    ],
)
def test_intrinsics(aws, expression, value):
    stack = aws.create_stack(PREAMBLE + expression)
    assert (stack.outputs, list(stack.resources)) == ({"Result": value}, ["Role"])


def test_mistakes_in_a_template_are_refused_before_anything_is_made(aws):
    with pytest.raises(ValidationError, match=r"Unresolved resource dependencies \[Skipped\]"):
        aws.create_stack(PREAMBLE + "!Ref Skipped")
    with pytest.raises(ValidationError, match=r"Parameters: \[Sise\] do not exist"):
        aws.create_stack(PREAMBLE + "x", Sise=3)
    with pytest.raises(ValidationError, match="Circular dependency"):
        aws.create_stack(PREAMBLE.replace("worker", "!Ref Role") + "x")


def test_an_export_that_is_in_use_cannot_be_deleted(aws):
    stack = aws.create_stack(PREAMBLE + "!ImportValue cfn-bluegreen-ServiceToken")
    with pytest.raises(ValidationError, match="in use by app"):
        aws.provider.delete()
    stack.delete()
    assert aws.provider.delete().status == "DELETE_COMPLETE"


def test_an_upgrade_replaces_the_layer_and_keeps_the_service_token(aws):
    layer = aws.provider.ref("Layer")
    assert aws.provider.update(LayerKey="newer.zip").status == "UPDATE_COMPLETE"
    assert aws.provider.ref("Layer") != layer
    assert aws.provider.outputs["ServiceToken"] == aws.service_token


def test_native_properties_are_checked_against_their_schema(aws):
    stack = aws.create_stack(PREAMBLE + "x")
    assert "extraneous key [Colour]" in stack.edit("Role", Colour="red").reason()
    assert stack.status == "UPDATE_ROLLBACK_COMPLETE"


def native_only(example):
    """An example as it would be written without this project."""
    template = load_template(RELEASED_EXAMPLES / example)
    del template["Outputs"]
    resources = template["Resources"]
    for name, resource in list(resources.items()):
        properties = resource.get("Properties", {})
        if resource["Type"] in ("Custom::BlueGreenListener", "Custom::BlueGreenListenerRule"):
            resource["Type"] = resource["Type"].replace("Custom::BlueGreen", "AWS::ElasticLoadBalancingV2::")
            resource["DependsOn"] = [group["Ref"] for group in properties.pop("TargetGroupArns")]
            del properties["ServiceToken"], properties["ECSService"]
        elif resource["Type"] == "Custom::EcsDeploymentGroup":
            resource["Type"] = "AWS::CodeDeploy::DeploymentGroup"
            properties["DeploymentStyle"] = {
                "DeploymentType": "BLUE_GREEN",
                "DeploymentOption": "WITH_TRAFFIC_CONTROL",
            }
            settings = properties.setdefault("BlueGreenDeploymentConfiguration", {})
            settings.setdefault("DeploymentReadyOption", {"ActionOnTimeout": "CONTINUE_DEPLOYMENT"})
            termination = {"Action": "TERMINATE", "TerminationWaitTimeInMinutes": 5}
            settings.setdefault("TerminateBlueInstancesOnDeploymentSuccess", termination)
            del properties["ServiceToken"]
        elif resource["Type"].startswith("Custom::") and resource["Type"] != "Custom::InitialValue":
            del resources[name]
    return inline_initial_values(template, resources)


def inline_initial_values(value, resources):
    def is_initial(definition):
        return isinstance(definition, dict) and definition.get("Type") == "Custom::InitialValue"

    if isinstance(value, list):
        return [inline_initial_values(item, resources) for item in value]
    if not isinstance(value, dict):
        return value
    if is_initial(target := resources.get(value.get("Ref"))):
        return target["Properties"]["Value"]
    if value.get("Fn::GetAtt") == "DeploymentGroup.Arn":
        return "*"
    return {
        key: inline_initial_values(item, resources) for key, item in value.items() if not is_initial(item)
    }


def create(aws, example, **parameters):
    template = native_only(example)
    declared = template["Parameters"].items()
    free_text = [name for name, rules in declared if rules["Type"] == "String" and "Default" not in rules]
    given = {name: "https://example.com" for name in free_text if name != "CertificateArn"}
    stack = aws.create_stack(template, **{**given, **parameters})
    assert stack.status == "CREATE_COMPLETE", stack
    return stack


@pytest.mark.parametrize("example", sorted(path.name for path in RELEASED_EXAMPLES.glob("*.yaml")))
def test_the_native_resources_of_an_example_come_and_go(aws, example):
    stack = create(aws, example)
    assert aws.cloud.leftovers()
    assert stack.delete().status == "DELETE_COMPLETE", stack
    assert aws.cloud.leftovers() == []


def test_a_code_deploy_service_refuses_updates_and_the_new_revision_is_deregistered(aws):
    stack = create(aws, "fargate.yaml", Image="web:1").update(Image="web:2")
    assert "Unable to update task definition on services with a CODE_DEPLOY" in stack.reason("Service")
    assert stack.status == "UPDATE_ROLLBACK_COMPLETE"
    assert aws.cloud.serving(stack.ref("ProductionListener")) == {"app-web:1"}
    revision = aws.cloud.call("ecs", "DescribeTaskDefinition", taskDefinition="app-web:2")
    assert revision["taskDefinition"]["status"] == "INACTIVE"


def test_editing_a_native_listener_writes_the_templates_action_back(aws):
    stack = create(aws, "fargate.yaml", Image="web:1")
    aws.cloud.start_deployment(
        stack.ref("Application"), stack.ref("DeploymentGroup"), stack.ref("TaskDefinition")
    )
    aws.cloud.settle(aws.clock.advance)
    assert aws.cloud.serving(stack.ref("ProductionListener"))

    aws.expect_breaches = True
    stack.update(CertificateArn="arn:aws:acm:us-east-1:111122223333:certificate/second")
    assert not aws.cloud.serving(stack.ref("ProductionListener"))
    assert aws.cloud.breaches


def test_an_auto_scaling_group_joins_the_cluster_in_its_user_data(aws):
    stack = create(aws, "ec2-dynamic-ports.yaml")
    instances = aws.cloud.call("ecs", "ListContainerInstances", cluster=stack.ref("Cluster"))
    assert len(instances["containerInstanceArns"]) == 2


def test_rules_target_groups_and_deployment_groups_are_updated_in_place(aws):
    stack = create(aws, "shared-alb.yaml")
    canary = "CodeDeployDefault.ECSCanary10Percent5Minutes"
    stack.edit("ApiRule", Priority=77).edit("ApiBlueTargetGroup", HealthCheckPath="/up")
    stack.edit("ApiDeploymentGroup", DeploymentConfigName=canary)

    rules = aws.cloud.call("elbv2", "DescribeRules", RuleArns=[stack.ref("ApiRule")])
    groups = aws.cloud.call(
        "elbv2", "DescribeTargetGroups", TargetGroupArns=[stack.ref("ApiBlueTargetGroup")]
    )
    names = {
        "applicationName": stack.ref("Application"),
        "deploymentGroupName": stack.ref("ApiDeploymentGroup"),
    }
    group = aws.cloud.call("codedeploy", "GetDeploymentGroup", **names)
    assert rules["Rules"][0]["Priority"] == "77"
    assert groups["TargetGroups"][0]["HealthCheckPath"] == "/up"
    assert group["deploymentGroupInfo"]["deploymentConfigName"] == canary


def test_capacity_providers_and_deployment_configs_come_and_go(aws):
    stack = create(aws, "ec2-dynamic-ports.yaml")
    template = stack.template
    template["Resources"] |= load_template("""
        Provider:
          Type: AWS::ECS::CapacityProvider
          Properties:
            AutoScalingGroupProvider: {AutoScalingGroupArn: !Ref AutoScalingGroup}
        Config:
          Type: AWS::CodeDeploy::DeploymentConfig
          Properties:
            ComputePlatform: ECS
            TrafficRoutingConfig:
              Type: TimeBasedCanary
              TimeBasedCanary: {CanaryInterval: 40, CanaryPercentage: 10}
        """)
    assert stack.update(template).status == "UPDATE_COMPLETE", stack
    config = aws.cloud.call("codedeploy", "GetDeploymentConfig", deploymentConfigName=stack.ref("Config"))
    assert config["deploymentConfigInfo"]["trafficRoutingConfig"]["timeBasedCanary"]["canaryInterval"] == 40
    assert stack.delete().status == "DELETE_COMPLETE", stack
    assert aws.cloud.leftovers() == []
