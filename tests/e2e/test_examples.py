"""Each template in templates/examples is deployed, released to and deleted."""

import pytest

from e2e.how_to.reader import MAY_WRITE_SERVICES, Reader
from localaws.account import EXAMPLES

PIPELINE = {
    "RepositoryUrl": "https://example.com/team/web.git",
    "ConnectionArn": "arn:aws:codeconnections:us-east-1:111122223333:connection/1",
}
PROVIDERS = {
    "fargate": MAY_WRITE_SERVICES,
    "nlb": MAY_WRITE_SERVICES,
    "ec2-dynamic-ports": MAY_WRITE_SERVICES | {"AllowSurge": "true"},
    "native-service": {},
}


def warnings(stack):
    return stack.outputs["Warnings"].strip()


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_new_image_is_released_without_a_warning(make_aws, name):
    reader = Reader(make_aws(provider_parameters=PROVIDERS[name]), EXAMPLES / f"{name}.yaml")
    assert warnings(reader.stack) == ""
    for image in ("web:2", "web:3"):
        reader.release(image)
        assert warnings(reader.stack) == ""
    reader.delete()


def test_nothing_that_can_change_reaches_the_native_service(make_aws):
    reader = Reader(make_aws(), EXAMPLES / "native-service.yaml")
    reader.release("web:2")
    reader.edit(BlueTargetGroup={"Port": 8080})
    reader.edit(TaskSecurityGroup={"GroupDescription": "A new description replaces it"})
    reader.update(SubnetIds="subnet-0a1b2c3d4e5f60003,subnet-0a1b2c3d4e5f60004")
    network = reader.cloud.ecs.services()[0].primary.settings["networkConfiguration"]["awsvpcConfiguration"]
    assert network["securityGroups"] == [reader.stack.ref("TaskSecurityGroup")]
    assert "subnet-0a1b2c3d4e5f60003" in network["subnets"]


def test_two_services_share_a_listener_and_are_released_on_their_own(make_aws):
    aws = make_aws(provider_parameters=MAY_WRITE_SERVICES)
    login = {"OidcClientId": "web", "OidcClientSecret": "s3cret"}
    stack = aws.create_stack(EXAMPLES / "shared-alb.yaml", ApiImage="api:1", AdminImage="admin:1", **login)
    for change, serving in [
        ({"ApiImage": "api:2"}, {"app-api:2", "app-admin:1"}),
        ({"AdminImage": "admin:2", "ApiPath": "/v2/*"}, {"app-api:2", "app-admin:2"}),
    ]:
        assert (stack.update(**change).status, warnings(stack)) == ("UPDATE_COMPLETE", "")
        assert aws.cloud.serving(stack.ref("ApiRule")) | aws.cloud.serving(stack.ref("AdminRule")) == serving
    assert stack.delete().status == "DELETE_COMPLETE" and aws.cloud.leftovers() == []


def test_an_edit_goes_live_with_the_pipelines_image_and_its_next_release_keeps_the_edit(make_aws, switches):
    aws = make_aws(switches, provider_parameters=MAY_WRITE_SERVICES)
    reader = Reader(aws, EXAMPLES / "pipeline.yaml", **PIPELINE)

    def log_level():
        return aws.cloud.ecs.services()[0].primary.definition.containers[0]["environment"][0]["value"]

    def revision_that_the_build_copies():
        variables = reader.stack.resources["Build"].properties["Environment"]["EnvironmentVariables"]
        return next(each["Value"] for each in variables if each["Name"] == "TASK_DEFINITION")

    reader.run_pipeline("web:7", revision_that_the_build_copies())
    reader.update(LogLevel="debug")
    assert (reader.serving, log_level()) == ({"web:7"}, "debug")
    reader.run_pipeline("web:8", revision_that_the_build_copies())
    assert log_level() == "debug"
    reader.delete()
