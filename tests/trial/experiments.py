"""Asks AWS what the steps leave open. This writes behind the stack's back, so it comes after them."""

from collections.abc import Callable
from functools import partial

from botocore.exceptions import ClientError

from trial.account import Json
from trial.answers import Answers, Topic
from trial.console import Failure, show
from trial.player import MINUTES_FOR_A_DEPLOYMENT, Player
from trial.service import ENDED, NAME
from trial.stack import is_about_the_stack

SECONDS_TO_WATCH = 30
TOO_LONG_A_WAIT = "9999"
OTHER_COLOUR = {"blue": "green", "green": "blue"}


def refusal_of(call: Callable[[], object]) -> str:
    """Empty if the call succeeds."""
    try:
        call()
    except ClientError as error:
        return f"{error.response['Error']['Code']}: {error.response['Error']['Message']}"
    return ""


class Experiments:
    """Each deployment here is of what is live already, so the site's answers must not change."""

    def __init__(self, player: Player, answers: Answers) -> None:
        self._player, self._answers = player, answers
        self._account, self._stack = player.account, player.stack
        self._service, self._visitor = player.service, player.visitor

    def run(self) -> None:
        """One may break off, for instance at a reply that lacks a member, and the others still run."""
        for title, experiment in [
            ("write the deployment group, without its test listener", self._write_group),
            ("deploy, and stop that with a rollback", self._deploy_and_stop),
            ("deploy with the test listener on the idle group", self._test_on_idle),
            ("change two settings of the service", self._update_service),
            ("fail an update with rollback disabled", self._fail_without_rollback),
        ]:
            show("Experiment", title)
            try:
                self._player.await_no_deployment()
                experiment()
            except (ClientError, Failure, KeyError) as error:
                self._player.warnings.append(f"The experiment to {title} broke off: {error!r}")

    def _write_group(self) -> None:
        self._point("ProductionListener", self._service.live_colour())
        self._set_test_listener(is_named=False)
        is_rewritten = self._visitor.sees(lambda: len(self._service.weights()) == 2, SECONDS_TO_WATCH)
        self._answers.note_whether(Topic.GROUP_WRITE, "An update with ECSAllAtOnce rewrites it", is_rewritten)

    def _deploy_and_stop(self) -> None:
        answers, old_colour = self._answers, self._service.live_colour()
        old_task_set, deployment_id = self._service.primary()["id"], self._deploy()
        listed = self._account.codedeploy.list_deployments(
            **self._service.group, includeOnlyStatuses=["Created", "Queued", "InProgress"]
        )
        answers.note_whether(Topic.BUSY, "Listed at once", deployment_id in listed["deployments"])
        answers.note(Topic.BUSY, f"A second one gets `{refusal_of(self._deploy) or 'no error'}`.")

        describe = partial(self._service.deployment, deployment_id)
        first_look = describe()
        rollback_info = first_look.get("rollbackInfo", "absent") or "empty"
        answers.note(Topic.ROLLBACK, f"At first `rollbackInfo` is {rollback_info}.")
        self._ask_for_appspec(first_look.get("revision", {}))

        if error := self._await_shift(deployment_id, old_colour, old_task_set):
            raise Failure(error)
        is_set = self._visitor.sees(
            lambda: describe().get("instanceTerminationWaitTimeStarted"), SECONDS_TO_WATCH
        )
        answers.note_whether(Topic.TERMINATION_FLAG, f"Within {SECONDS_TO_WATCH} s of the shift", is_set)
        if not self._pair().get("testTrafficRoute", {}).get("listenerArns"):
            has_stayed = self._service.live_colour("TestListener") == old_colour
            answers.note_whether(Topic.GROUP_WRITE, "A shift leaves another listener alone", has_stayed)
        self._stop(deployment_id)

    def _ask_for_appspec(self, revision: Json) -> None:
        by_hash = {
            "revisionType": "AppSpecContent",
            "appSpecContent": {"sha256": revision.get("appSpecContent", {}).get("sha256", "")},
        }
        try:
            reply = self._account.codedeploy.get_application_revision(
                applicationName=self._stack.name, revision=by_hash
            )
        except ClientError as error:
            self._answers.note(Topic.REVISION_BY_HASH, f"No: {error}")
            return
        content = reply["revision"].get("appSpecContent", {}).get("content")
        self._answers.note_whether(Topic.REVISION_BY_HASH, "The reply has the AppSpec", content)

    def _stop(self, deployment_id: str) -> None:
        self._account.codedeploy.stop_deployment(deploymentId=deployment_id, autoRollbackEnabled=True)
        looks_since_its_end: list[bool] = []

        def names_its_rollback() -> bool:
            deployment = self._service.deployment(deployment_id)
            if deployment["status"] in ENDED:
                looks_since_its_end.append("rollbackDeploymentId" in deployment.get("rollbackInfo", {}))
            return any(looks_since_its_end)

        self._visitor.wait_for("it to stop", lambda: names_its_rollback() or looks_since_its_end, 5, every=1)
        if looks_since_its_end[0]:
            self._answers.note(Topic.ROLLBACK, "It appears at once.")
        elif self._visitor.sees(names_its_rollback, SECONDS_TO_WATCH, every=1):
            self._answers.note(Topic.ROLLBACK, f"It appears late, by about {len(looks_since_its_end) - 1} s.")
        else:
            self._answers.note(Topic.ROLLBACK, f"None appeared in {SECONDS_TO_WATCH} s.")
        self._visitor.wait(SECONDS_TO_WATCH)  # The group may not show a rollback that has only just begun.

    def _test_on_idle(self) -> None:
        live, old_task_set = self._service.live_colour(), self._service.primary()["id"]
        self._set_test_listener(is_named=True)
        self._attach_to_test_listener(OTHER_COLOUR[live])
        error = self._await_shift(self._deploy(), live, old_task_set)
        self._answers.note(Topic.IDLE_TEST_LISTENER, error or "The deployment shifted its traffic.")

    def _attach_to_test_listener(self, idle: str) -> None:
        """The group leaves both listeners first, which shows whether LoadBalancerArns lags."""

        def is_attached() -> bool:
            arns = [self._service.target_group(idle)]
            (group,) = self._account.elbv2.describe_target_groups(TargetGroupArns=arns)["TargetGroups"]
            return bool(group.get("LoadBalancerArns"))

        self._point("ProductionListener", OTHER_COLOUR[idle])
        self._point("TestListener", OTHER_COLOUR[idle])
        self._visitor.wait_for("the idle group to leave its load balancer", lambda: not is_attached(), 2)
        self._forward("TestListener", idle)
        self._answers.note_whether(Topic.LAG, "`LoadBalancerArns` lags", not is_attached())
        self._visitor.wait_for("the idle group to list its load balancer", is_attached, 2)

    def _update_service(self) -> None:
        rebalances = self._service.describe().get("availabilityZoneRebalancing") == "ENABLED"
        changes = {
            "enableExecuteCommand": True,
            "availabilityZoneRebalancing": "DISABLED" if rebalances else "ENABLED",
        }
        update = partial(self._account.ecs.update_service, cluster=self._stack.name, service=NAME)
        for name, value in changes.items():
            refusal = refusal_of(partial(update, **{name: value}))
            self._answers.note_whether(Topic.UPDATE_SERVICE, f"`{name}`", not refusal)
            if refusal:
                self._answers.note(Topic.UPDATE_SERVICE, f"(`{refusal}`)")

    def _fail_without_rollback(self) -> None:
        """A new image would not do, since with rollback disabled no resource may be replaced."""
        self._stack.update({"TerminationWaitMinutes": TOO_LONG_A_WAIT}, disable_rollback=True)
        self._visitor.wait_for("the update to fail", self._stack.look, MINUTES_FOR_A_DEPLOYMENT)
        self._visitor.wait(SECONDS_TO_WATCH)
        self._stack.look()
        status = ""
        for event in self._stack.events:
            if is_about_the_stack(event):
                status = event["ResourceStatus"]
            elif event["ResourceStatus"] == "UPDATE_ROLLBACK_IN_PROGRESS":
                self._answers.note(Topic.ROLLBACK_DISABLED, f"It is taken back, while the stack is {status}.")
                return
        self._answers.note(Topic.ROLLBACK_DISABLED, f"No event shows it taken back. The stack is {status}.")

    def _deploy(self) -> str:
        return self._service.deploy(self._service.primary()["taskDefinition"])

    def _await_shift(self, deployment_id: str, old_colour: str, old_task_set: str) -> str:
        """Gives the error of a deployment that ends before its termination wait."""
        describe = partial(self._service.deployment, deployment_id)

        def has_shifted() -> bool:
            is_promoted = self._service.primary().get("id") != old_task_set
            return is_promoted and old_colour not in self._service.live_colour()

        self._visitor.wait_for(
            "the shift", lambda: describe()["status"] in ENDED or has_shifted(), MINUTES_FOR_A_DEPLOYMENT
        )
        error = describe().get("errorInformation")
        return f"The deployment failed: {error.get('message')}" if error else ""

    def _forward(self, listener: str, colour: str) -> None:
        forward = {"Type": "forward", "TargetGroupArn": self._service.target_group(colour)}
        arn = self._stack.physical_id(listener)
        self._account.elbv2.modify_listener(ListenerArn=arn, DefaultActions=[forward])

    def _point(self, listener: str, colour: str) -> None:
        self._forward(listener, colour)
        self._visitor.wait_for(
            f"{listener} to show its action", lambda: list(self._service.weights(listener)) == [colour], 2
        )

    def _pair(self) -> Json:
        return dict(self._service.describe_group()["loadBalancerInfo"]["targetGroupPairInfoList"][0])

    def _set_test_listener(self, *, is_named: bool) -> None:
        pair = self._pair()
        pair.pop("testTrafficRoute", None)
        if is_named:
            pair["testTrafficRoute"] = {"listenerArns": [self._stack.physical_id("TestListener")]}
        self._account.codedeploy.update_deployment_group(
            applicationName=self._stack.name,
            currentDeploymentGroupName=NAME,
            loadBalancerInfo={"targetGroupPairInfoList": [pair]},
        )
