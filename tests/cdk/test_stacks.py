"""New stacks, from app/stacks.ts and app/page.ts."""

from cdk.deployer import Deployer
from e2e.how_to.reader import MAY_WRITE_SERVICES
from localaws.account import ROOT


def statements(role):
    policies = role.properties["Policies"]
    return {each["Sid"]: each for policy in policies for each in policy["PolicyDocument"]["Statement"]}


def check_the_constructs_still_work(shop):
    service = shop["WebService"]
    (security_group,) = service.properties["NetworkConfiguration"]["AwsvpcConfiguration"]["SecurityGroups"]
    ingress = [each.properties for each in shop.stack.resources.values() if each.type.endswith("Ingress")]
    assert {"GroupId": security_group, "ToPort": "80"}.items() <= ingress[0].items()
    assert {"SourceSecurityGroupId": security_group, "ToPort": "5432"}.items() <= ingress[1].items()

    scaled = shop["WebTaskCountTarget"].properties["ResourceId"]
    assert scaled.startswith("service/") and service.physical_id.endswith(f":{scaled}")
    assert shop.stack.outputs["GroupArn"] == shop["BlueGreenDeploymentGroup"].attribute("Arn")

    grant = shop["WebTaskTaskRoleDefaultPolicy"]
    assert grant.properties["PolicyDocument"]["Statement"][0]["Action"] == "sns:Publish"
    assert grant.logical_id in service.depends_on
    roles = [shop[f"WebTask{kind}Role"].attribute("Arn") for kind in ("Task", "Execution")]
    assert statements(shop["BlueGreenProviderRole"])["GiveTasksTheirRoles"]["Resource"] == roles


def teams(shop):
    """The tag's values in AWS, on the service and its deployment group."""
    call = shop.cloud.call
    service = call("ecs", "ListTagsForResource", resourceArn=shop["WebService"].physical_id)["tags"]
    group = call("codedeploy", "ListTagsForResource", ResourceArn=shop.stack.outputs["GroupArn"])["Tags"]
    on_service = {tag["key"]: tag["value"] for tag in service}
    on_group = {tag["Key"]: tag["Value"] for tag in group}
    return {on_service["team"], on_group["team"]}


def port_and_priority(shop):
    call = shop.cloud.call
    (listener,) = call("elbv2", "DescribeListeners", ListenerArns=[shop["Production"].physical_id])[
        "Listeners"
    ]
    (rule,) = call("elbv2", "DescribeRules", RuleArns=[shop["Api"].physical_id])["Rules"]
    return listener["Port"], rule["Priority"]


def test_a_release_an_edit_after_the_swap_new_tags_and_two_rollbacks(aws, project):
    shop = Deployer(aws, project)
    shop.create("busy")
    shop.watch("web:1", "Production", "Api")
    check_the_constructs_still_work(shop)
    assert (teams(shop), shop.warnings) == ({"red"}, "")
    (service,) = aws.cloud.ecs.services()
    aws.cloud.call(
        "ecs", "UpdateService", cluster=shop["Cluster"].physical_id, service=service.name, desiredCount=4
    )

    shop.release("busy-released", "web:2")
    shop.sit_out()
    on_green, tasks = {shop["WebGreen"].attribute("TargetGroupName"): 100}, shop.tasks
    assert len(tasks) == 4

    shop.update("busy-edited")
    assert port_and_priority(shop) == (81, "20")
    shop.update("busy-tagged")
    assert (teams(shop), shop.tasks) == ({"blue"}, tasks)
    assert aws.cloud.traffic(shop["Production"].physical_id) == on_green

    aws.cloud.ecs.crash_image("web:3")
    assert "exit code" in shop.refused("busy-next")
    assert shop.tasks == tasks
    aws.cloud.ecs.mend_image("web:3")

    shop.allowed.add("web:3")
    aws.cloudformation.fail_after(shop["BlueGreenDeploymentGroup"].logical_id)
    shop.refused("busy-next")
    shop.expect("web:2")
    assert (port_and_priority(shop), teams(shop)) == ((81, "20"), {"blue"})
    shop.destroy()


def test_the_first_example_brings_its_own_provider(make_aws, project):
    shop = Deployer(make_aws(), project)
    shop.create("first")
    assets = project.assets("first")
    layer = shop["BlueGreenProviderLayer"].properties["Content"]
    assert layer["S3Bucket"].startswith("cdk-")
    assert assets[layer["S3Key"]] == (ROOT / "dist/cfn-bluegreen-x86_64.zip").read_bytes()
    code = shop["BlueGreenProviderFunction"].properties["Code"]
    assert assets[code["S3Key"]] == (ROOT / "dist/cfn-bluegreen-function.zip").read_bytes()

    shop.watch("web:1", "LoadBalancerHttp")
    shop.release("first-released", "web:2")
    assert shop.warnings == ""
    shop.destroy()


def test_two_services_share_a_native_listener_and_an_installed_provider(make_aws, project):
    shop = Deployer(make_aws(provider_parameters=MAY_WRITE_SERVICES), project)
    shop.create("shared")
    assert shop["Production"].type == "AWS::ElasticLoadBalancingV2::Listener"
    assert shop["BackendService"].attribute("Name") == "api"
    assert not any(each.type.startswith("AWS::Lambda") for each in shop.stack.resources.values())

    shop.watch("api:1", "ApiRule")
    started = shop.aws.clock.now()
    shop.release("shared-released", "api:2")
    assert shop.aws.clock.now() - started >= 5 * 60, "the canary's wait"
    assert shop.images_behind(shop["WebRule"].physical_id) == {"web:1"}
    shop.destroy()


def test_a_network_load_balancer_with_a_provider_from_another_stack(make_aws, project):
    shop = Deployer(make_aws(), project)
    platform = shop.create("network", "platform")
    made = {each.type.rpartition(":")[2]: each for each in platform.resources.values()}
    topic = made["Topic"].physical_id
    function = made["Function"].properties
    assert (function["FunctionName"], function["Architectures"]) == ("releases", ["arm64"])
    assert function["Environment"]["Variables"] == {"NOTIFICATION_TOPIC_ARN": topic}
    layer = project.assets("network", "platform")[made["LayerVersion"].properties["Content"]["S3Key"]]
    assert layer == (ROOT / "dist/cfn-bluegreen-arm64.zip").read_bytes()
    assert "RetentionInDays" not in made["LogGroup"].properties
    assert made["Role"].properties["PermissionsBoundary"].endswith("policy/PowerUserAccess")
    allowed = statements(made["Role"])
    assert allowed["Notify"]["Resource"] == topic and "BorrowAndReturnInstances" in allowed
    for each in ("GiveTasksTheirRoles", "GiveDeploymentGroupsTheirRole"):
        assert allowed[each]["Resource"] == ["arn:aws:iam::111122223333:role/shop-*"]

    shop.create("network")
    shop.watch("web:1", "Production")
    shop.release("network-released", "web:2")
    shop.destroy()


def test_a_service_on_instances(make_aws, project):
    shop = Deployer(make_aws(provider_parameters=MAY_WRITE_SERVICES), project)
    shop.cloud.call("ecs", "CreateCluster", clusterName="instances")
    shop.cloud.ecs.add_instance("instances")
    shop.create("instances")
    shop.watch("web:1", "Production")
    shop.release("instances-released", "web:2")


def test_a_login_gets_its_secret_from_a_parameter(make_aws, project):
    shop = Deployer(make_aws(), project)
    shop.create("login", Secret="s3cret")
    shop.watch("web:1", "LoadBalancerHttps")
    shop.release("login-released", "web:2")
    login = shop.cloud.elbv2.route(shop["LoadBalancerHttps"].physical_id).actions[0]
    assert login["AuthenticateOidcConfig"]["ClientSecret"] == "s3cret"


def test_the_generated_constructs_spell_properties_as_the_tables_do(make_aws, project):
    shop = Deployer(make_aws(), project)
    stack = shop.create("single-types")
    listener = stack.resources["Production"].properties
    assert (listener["ECSService"]["ServiceName"], listener["ServiceTimeout"]) == ("web", "600")
    login = listener["DefaultActions"][0]["AuthenticateCognitoConfig"]
    assert login["AuthenticationRequestExtraParams"] == {"prompt": "login"}
    assert listener["Tags"] == [{"Key": "team", "Value": "red"}, {"Key": "tier", "Value": "front"}]
    assert stack.outputs["Live"] == shop["Blue"].physical_id
    servers = shop.cloud.elbv2.target_groups[shop["ServerGroup"].physical_id]
    assert set(servers.registered()) == {("10.0.1.10", 80), ("10.0.1.11", 8080)}
    shop.destroy()
