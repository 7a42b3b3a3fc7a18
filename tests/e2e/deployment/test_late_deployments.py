"""CodeDeploy may name a deployment seconds before it can describe it. Such a one has not ended."""

import math

from e2e.deployment.releases import Releases
from e2e.existing_stack import CANARY, ExistingStack
from e2e.routed_service import NOT_FOUND, RoutedService
from localaws.errors import AwsError


def hide_deployments(aws, seconds):
    """From the provider's next GetDeployment on."""
    describe = aws.cloud.codedeploy.get_deployment

    def hide(_):
        until = aws.clock.now() + seconds

        def describe_late(request):
            if aws.clock.now() < until:
                raise AwsError("DeploymentDoesNotExistException", "The deployment could not be found")
            return describe(request)

        aws.cloud.codedeploy.get_deployment = describe_late

    aws.gateway.inject("before", "GetDeployment", run=hide)


def test_a_group_is_not_deleted_under_it(aws):
    site = ExistingStack(aws)
    deployment = site.start_deployment(deploymentConfigName=CANARY)
    hide_deployments(aws, 10)
    site.update(Group=None)
    assert site.writes == ["StopDeployment", "DeleteDeploymentGroup"]
    assert (deployment.status, site.traffic()) == ("Stopped", {"blue": 100})


def test_a_route_is_not_written_during_its_shift_though_it_is_missed_twice(make_aws):
    site = RoutedService(make_aws())
    site.start_canary()
    hide_deployments(site.aws, 5)
    site.aws.clock.after(60, lambda: hide_deployments(site.aws, 10))
    traffic_at_writes = []
    site.aws.gateway.inject(
        "before", "ModifyRule", always=True, run=lambda _: traffic_at_writes.append(site.traffic("Rule"))
    )
    site.edit("Rule", Actions=[NOT_FOUND])
    assert traffic_at_writes == [{"green": 100}]


def test_a_prompt_rollback_still_takes_it_back(aws):
    site = Releases(aws, edits={"Deployment": {"WaitFor": "None"}})
    aws.cloudformation.fail_after("Deployment")
    reads = ("GetDeployment", "BatchGetDeployments", "ListDeployments")
    aws.gateway.lag(12, *reads)
    aws.clock.advance(60)
    assert site.update(Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"
    site.sit_out()
    assert site.serving == {"web:1"}


def test_one_that_never_shows_holds_a_delete_up_for_under_a_minute(aws):
    site = ExistingStack(aws)
    stopped = site.start_deployment(deploymentConfigName=CANARY)
    aws.cloud.call("codedeploy", "StopDeployment", deploymentId=stopped.id, autoRollbackEnabled=False)
    aws.cloud.settle(aws.clock.advance)
    hide_deployments(aws, math.inf)
    site.update(Group=None)
    delete = aws.requests[-1]
    assert site.groups == [] and aws.gateway.calls("GetDeployment")
    assert delete.answer.time - delete.issued < 60


def test_nor_does_it_fail_a_rollback_that_may_not_read_the_service(aws):
    site = Releases(aws)
    site.run_pipeline("web:2")
    hide_deployments(aws, math.inf)
    aws.cloud.codedeploy.batch_get_deployments = lambda _: {"deploymentsInfo": []}
    aws.gateway.inject("deny", "DescribeServices", always=True)
    assert (site.update(Image="web:3"), site.serving) == ("UPDATE_ROLLBACK_COMPLETE", {"web:2"})
