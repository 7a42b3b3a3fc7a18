"""The native type's properties as people and the CDK write them, and those that cannot work here."""

import pytest
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from contract.catalogue import catalogue, check, creation_event
from e2e.service.shop import deployment

TYPE = "Custom::BlueGreenService"
LOAD_BALANCER = {"TargetGroupArn": "blue", "ContainerName": "web", "ContainerPort": 80}
LEAST = {"ServiceName": "web", "TaskDefinition": "web:1", "LoadBalancers": [LOAD_BALANCER]}
FROM_THE_CDK = {
    "DeploymentConfiguration": {
        "Alarms": {"AlarmNames": [], "Enable": False, "Rollback": False},
        "MaximumPercent": 200,
        "MinimumHealthyPercent": 50,
    },
    "DeploymentController": {"Type": "CODE_DEPLOY"},
    "DesiredCount": None,
    "EnableECSManagedTags": False,
    "HealthCheckGracePeriodSeconds": 60,
    "SchedulingStrategy": "REPLICA",
    "TaskDefinition": "web",
}


def verdict(edit):
    return check(creation_event(TYPE, LEAST | edit))


def test_every_property_of_the_native_type_is_taken_or_refused_by_name():
    native = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", "AWS::ECS::Service").schema

    def missing(schema, rows, path):
        schema = schema.get("items", schema)
        if "$ref" in schema:
            schema = native["definitions"][schema["$ref"].rpartition("/")[2]]
        by_name = {row["name"]: row for row in rows}
        for name, member in schema["properties"].items():
            if name not in by_name:
                yield path + name
            elif by_name[name]["type"] == "object":
                yield from missing(member, by_name[name]["members"], f"{path}{name}.")

    attributes = ["Name", "ServiceArn"]
    assert sorted(missing(native, catalogue()[TYPE]["properties"], "")) == attributes


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ({"DeploymentController": {"Type": "ECS"}}, "use AWS::ECS::Service"),
        ({"LoadBalancers": [LOAD_BALANCER] * 2}, "LoadBalancers"),
        (
            {"LoadBalancers": [LOAD_BALANCER | {"AdvancedConfiguration": {"RoleArn": "r"}}]},
            "ECS's own blue/green",
        ),
        ({"ServiceConnectConfiguration": {"Enabled": True}}, "ServiceConnectConfiguration.Enabled"),
        ({"VolumeConfigurations": [{"Name": "data"}]}, "VolumeConfigurations"),
        ({"DeploymentConfiguration": {"DeploymentCircuitBreaker": {"Enable": True}}}, "MaxFailedTasks"),
        ({"DeploymentConfiguration": {"Strategy": "BLUE_GREEN"}}, "DeploymentConfiguration.Strategy"),
        ({"TaskDefinition": "web", "Deployment": {"ApplicationName": "shop"}}, "needs a revision"),
        ({"Deployment": {"ApplicationName": "shop", "DeployOnCreate": True}}, "DeployOnCreate"),
        ({"LaunchType": "EC2", "CapacityProviderStrategy": [{"CapacityProvider": "hosts"}]}, "together"),
    ],
)
def test_what_cannot_work_under_codedeploy_is_refused_by_name(edit, complaint):
    assert complaint in verdict(edit)


def test_it_is_accepted_when_empty_or_switched_off():
    edit = {
        "ServiceConnectConfiguration": {"Enabled": False},
        "VolumeConfigurations": [],
        "VpcLatticeConfigurations": [],
        "DeploymentConfiguration": {"DeploymentCircuitBreaker": {"Enable": False, "Rollback": False}},
    }
    assert verdict(edit) == verdict({})


def test_what_the_cdk_writes_is_created_and_edited_and_later_deployed(shop):
    shop.resources["Service"]["DependsOn"] = ["Listener", "TaskDefinition"]
    shop.apply(FROM_THE_CDK | {"Deployment": None}).run_pipeline("web:pipeline")
    shop.apply({"DesiredCount": 3})
    assert (shop.updates, shop.warnings) == ([{"desiredCount": 3}], "")

    shop.apply({"TaskDefinition": {"Ref": "TaskDefinition"}} | deployment())
    assert shop.serving == {"web:pipeline"} and "the live ones are kept" in shop.warnings
    assert shop.apply(Image="web:2").serving == {"web:2"}
