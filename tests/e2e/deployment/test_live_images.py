"""LiveImages: the template owns a task definition's settings, and a pipeline may own its images."""

import pytest

from e2e.deployment.releases import CANARY, TYPE, Releases
from localaws.services.api import clone
from localaws.stack.options import EXPRESS

DONE, ROLLED_BACK = "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE"
ANY_ROLE = {"TaskRoleArns": "arn:aws:iam::111122223333:role/*"}
SECURITY_GROUP = "sg-0123456789abcdef0"
ALARM = {"DeploymentGroup": {"AlarmConfiguration": {"Enabled": True, "Alarms": [{"Name": "errors"}]}}}


class Site(Releases):
    def __init__(self, aws, live_images, edits=None, **deployment):
        settings = {"Deployment": {"LiveImages": live_images, **deployment}}
        super().__init__(aws, edits=(edits or {}) | settings)

    @property
    def live(self):
        return self.service.primary.definition

    @property
    def images(self):
        return {each["name"]: each["image"] for each in self.live.containers}

    @property
    def log_level(self):
        return self.live.containers[0]["environment"][0]["value"]

    @property
    def copies(self):
        return len(self.aws.gateway.calls("RegisterTaskDefinition"))

    def with_containers(self, **images):
        """Edits that give the template these containers beside web."""
        web = self.stack.template["Resources"]["TaskDefinition"]["Properties"]["ContainerDefinitions"]
        others = [{"Name": name, "Image": image} for name, image in images.items()]
        return {"TaskDefinition": {"ContainerDefinitions": [*others, web[-1]]}}

    def release_containers(self, **images):
        containers = [{"name": name, "image": image, "memory": 64} for name, image in images.items()]
        next(each for each in containers if each["name"] == "web")["portMappings"] = [{"containerPort": 80}]
        request = {"family": "built", "networkMode": "awsvpc", "containerDefinitions": containers}
        arn = self.cloud.call("ecs", "RegisterTaskDefinition", **request)["taskDefinition"][
            "taskDefinitionArn"
        ]
        self.cloud.start_deployment(self.stack.ref("Application"), self.stack.ref("DeploymentGroup"), arn)
        self.sit_out()

    def roll_back_by_alarm(self):
        self.cloud.codedeploy.firing_alarms.add("errors")
        self.sit_out()
        self.cloud.codedeploy.firing_alarms.clear()

    def send_update(self, new, old):
        where = {"physical_id": self.stack.ref("Deployment"), "logical_id": "Deployment", "stack": self.stack}
        answer = self.aws.send("Update", TYPE, new, old=old, **where)
        self.stack.enter(DONE)
        return answer

    def repeat_update(self):
        """An Update whose old properties are the same, as a retry's can be."""
        properties = self.stack.resources["Deployment"].properties
        return self.send_update(properties, properties)


@pytest.fixture
def keeping(make_aws):
    """A site with LiveImages: Keep, to which a pipeline has released web:7."""
    site = Site(make_aws(provider_parameters=ANY_ROLE), "Keep", ALARM)
    site.run_pipeline("web:7")
    return site


def test_keep_deploys_a_copy_with_the_live_image_until_the_template_changes_it(make_aws, switches):
    aws = make_aws(switches, provider_parameters=ANY_ROLE)
    site = Site(aws, "Keep")
    assert site.update(LogLevel="warn") == DONE
    assert (site.live.arn, site.copies) == (site.stack.ref("TaskDefinition"), 0)
    site.sit_out()

    site.run_pipeline("web:7")
    for level in ("debug", "trace"):
        assert site.update(LogLevel=level) == DONE
        assert (site.serving, site.log_level) == ({"web:7"}, level)
        assert site.attribute("TaskDefinitionArn") == site.live.arn != site.stack.ref("TaskDefinition")
    assert "container web runs web:7, where the template has web:1" in aws.function.log

    assert site.update({"Deployment": {"Description": "unrelated"}}) == DONE
    assert (site.attribute("DeploymentId"), site.attribute("Warnings")) == ("", "")
    assert site.update(Image="web:8") == DONE
    assert (site.serving, site.live.arn, site.copies) == ({"web:8"}, site.stack.ref("TaskDefinition"), 2)


def test_replace_deploys_the_templates_image_whatever_the_edit(make_aws):
    site = Site(make_aws(), "Replace")
    for edit in ({"LogLevel": "debug"}, {"ExtraSecurityGroupId": SECURITY_GROUP}):
        site.run_pipeline("web:7")
        assert (site.update(**edit), site.serving, site.attribute("Warnings")) == (DONE, {"web:1"}, "")
        site.sit_out()


def test_without_the_property_an_image_is_replaced_only_with_a_warning_that_names_both(make_aws):
    site = Site(make_aws(), None)
    site.run_pipeline("web:7")
    assert (site.update(LogLevel="debug"), site.serving) == (DONE, {"web:1"})
    assert "runs web:7, where the template has web:1" in site.attribute("Warnings")
    site.sit_out()
    site.run_pipeline("web:7")
    assert (site.update(Image="web:8"), site.serving, site.attribute("Warnings")) == (DONE, {"web:8"}, "")


@pytest.mark.parametrize("live_images", [None, "Keep"])
def test_a_new_security_group_deploys_what_is_live_and_needs_no_new_permission(make_aws, live_images):
    site = Site(make_aws(), live_images)
    site.run_pipeline("web:7")
    theirs = site.live
    assert site.update(ExtraSecurityGroupId=SECURITY_GROUP) == DONE
    assert (site.live, site.attribute("Warnings")) == (theirs, "")
    assert SECURITY_GROUP in str(site.service.primary.settings["networkConfiguration"])


def test_containers_are_matched_by_name_and_the_copy_differs_in_nothing_else(make_aws):
    aws = make_aws(provider_parameters=ANY_ROLE)
    site = Site(aws, "Keep")
    assert site.update(site.with_containers(proxy="proxy:1", logs="logs:1", gone="gone:1")) == DONE
    site.sit_out()
    site.release_containers(web="web:7", gone="gone:7", logs="logs:7", proxy="proxy:7", theirs="theirs:7")

    edits = site.with_containers(new="new:1", proxy="proxy:2", logs="logs:1")
    edits["TaskDefinition"] |= {"Tags": [{"Key": "team", "Value": "shop"}], "Volumes": [{"Name": "data"}]}

    def tag_as_cloudformation_does(_):
        tags = aws.cloud.ecs.definition_tags[site.stack.ref("TaskDefinition")]
        tags.append({"key": "aws:cloudformation:stack-name", "value": "app"})

    aws.gateway.inject("before", "GetDeploymentGroup", run=tag_as_cloudformation_does)
    assert site.update(edits) == DONE
    assert site.images == {"new": "new:1", "proxy": "proxy:2", "logs": "logs:7", "web": "web:7"}
    assert aws.cloud.ecs.definition_tags[site.live.arn] == [{"key": "team", "value": "shop"}]

    def settings(definition):
        spec = clone(definition.spec)
        for container in spec["containerDefinitions"]:
            del container["image"]
        return spec | dict.fromkeys(("taskDefinitionArn", "revision", "registeredAt", "registeredBy"))

    assert settings(site.live) == settings(aws.cloud.ecs.definition(site.stack.ref("TaskDefinition")))


def test_a_hotfix_under_way_is_kept(keeping):
    keeping.start_pipeline("web:8", deploymentConfigName=CANARY)
    assert (keeping.update(LogLevel="debug"), keeping.serving, keeping.log_level) == (
        DONE,
        {"web:8"},
        "debug",
    )


@pytest.mark.parametrize("edit", [{"LogLevel": "debug"}, {"ExtraSecurityGroupId": SECURITY_GROUP}], ids=str)
def test_the_resources_own_release_under_way_is_not_lost_to_the_next_edit(make_aws, edit):
    site = Site(make_aws(), "Keep", WaitFor="None", DeploymentConfigName=CANARY)
    assert site.update(Image="web:2") == DONE
    site.cloud.settle()
    assert site.update(**edit) == DONE
    site.sit_out()
    assert site.serving == {"web:2"}


def test_force_token_recovers_from_an_alarms_rollback_and_keeps_any_other_image(keeping):
    site = keeping

    def force(token):
        assert site.update({"Deployment": {"ForceToken": token}}) == DONE
        return site.serving, site.log_level

    assert force("nothing was rolled back") == ({"web:7"}, "info")
    assert site.update(LogLevel="debug") == DONE
    site.roll_back_by_alarm()
    assert force("a setting was") == ({"web:7"}, "debug")

    assert site.update(Image="web:8") == DONE
    site.roll_back_by_alarm()
    assert site.serving == {"web:7"}
    assert force("an image was") == ({"web:8"}, "debug")

    site.roll_back_by_alarm()
    site.run_pipeline("web:9")
    assert force("a pipeline has released since") == ({"web:9"}, "debug")


def test_deploy_on_create_keeps_nothing(keeping):
    again = keeping.stack.template["Resources"]["Deployment"]
    again["Properties"]["DeployOnCreate"] = True
    assert (keeping.update({"Again": again}), keeping.serving) == (DONE, {"web:1"})


@pytest.mark.parametrize("trouble", ["lost reply", "duplicate", "failure"])
def test_a_retried_request_uses_the_copy_that_it_has_made(keeping, trouble):
    site, aws = keeping, keeping.aws
    if trouble == "lost reply":
        aws.gateway.inject("drop_reply", "RegisterTaskDefinition")
        assert site.update(LogLevel="debug") == DONE
    elif trouble == "duplicate":
        aws.cloudformation.custom.duplicates = "in turn"
        assert site.update(LogLevel="debug") == DONE
    else:
        assert site.update(LogLevel="debug") == DONE
        site.roll_back_by_alarm()
        assert site.repeat_update().status == "SUCCESS"
    assert (site.serving, site.log_level, site.copies) == ({"web:7"}, "debug", 1)


def test_a_retry_that_cannot_tell_which_images_changed_fails_with_a_way_out(keeping):
    site = keeping
    assert site.update(LogLevel="debug") == DONE
    site.stack.options = EXPRESS
    site.aws.gateway.inject("deny", "CreateDeployment")
    assert site.update(Image="web:8") == "UPDATE_FAILED"
    resource = site.stack.resources["Deployment"]
    failed = resource.properties | {"TaskDefinition": site.stack.ref("TaskDefinition")}

    answer = site.send_update(failed, failed)
    assert (answer.status, site.serving) == ("FAILED", {"web:7"})
    assert "set LiveImages: Replace and a new ForceToken" in answer.reason
    answer = site.send_update(failed | {"LiveImages": "Replace", "ForceToken": "new"}, failed)
    assert (answer.status, site.serving) == ("SUCCESS", {"web:8"})


def test_images_that_cannot_be_compared_are_not_replaced_unasked(keeping):
    keeping.aws.gateway.inject("deny", "DescribeTaskDefinition", always=True)
    assert (keeping.update(LogLevel="debug"), keeping.serving) == (ROLLED_BACK, {"web:7"})
    assert "LiveImages: Replace" in keeping.reason
    assert keeping.update({"Deployment": {"LiveImages": "Replace"}}, LogLevel="debug") == DONE
    assert keeping.serving == {"web:1"}


def test_a_retry_of_a_new_security_group_still_deploys_what_is_live(make_aws):
    site = Site(make_aws(), None, ALARM)
    site.run_pipeline("web:7")
    assert site.update(ExtraSecurityGroupId=SECURITY_GROUP) == DONE
    site.roll_back_by_alarm()
    assert site.repeat_update().data["DeploymentId"]
    assert site.serving == {"web:7"}


@pytest.mark.parametrize("live_images", [None, "Keep"])
@pytest.mark.parametrize("wait_for", ["TrafficShifted", "Succeeded"])
def test_a_rollback_restores_what_ran_before_and_a_repeated_update_leaves_it(make_aws, live_images, wait_for):
    site = Site(make_aws(provider_parameters=ANY_ROLE), live_images, WaitFor=wait_for)
    site.release_containers(web="web:7")
    theirs = site.live
    site.aws.cloudformation.fail_after("Deployment")
    assert (site.update(LogLevel="debug"), site.live) == (ROLLED_BACK, theirs)
    site.sit_out()
    if wait_for == "Succeeded":
        assert (site.repeat_update().status, site.live) == ("SUCCESS", theirs)


@pytest.mark.parametrize(
    ("roles", "action"),
    [("", "ecs:RegisterTaskDefinition"), ("arn:aws:iam::111122223333:role/other", "iam:PassRole")],
)
def test_a_copy_that_may_not_be_made_names_the_parameter_and_leaves_the_release(make_aws, roles, action):
    site = Site(make_aws(provider_parameters={"TaskRoleArns": roles}), "Keep")
    site.run_pipeline("web:7")
    assert (site.update(LogLevel="debug"), site.serving) == (ROLLED_BACK, {"web:7"})
    assert action in site.reason and "TaskRoleArns" in site.reason
    assert len(site.deployments) == 1
    assert action in site.aws.gateway.violations.pop()
