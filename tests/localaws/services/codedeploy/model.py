"""The operations on deployments, and CodeDeploy as a whole."""

from __future__ import annotations

from typing import TYPE_CHECKING

from localaws.errors import AwsError
from localaws.services.api import Json
from localaws.services.codedeploy import appspec, views
from localaws.services.codedeploy.applications import Applications
from localaws.services.codedeploy.deployment import Deployment, Rollback
from localaws.services.codedeploy.group import Group, check_alarms, check_rollback, service_of
from localaws.services.codedeploy.listeners import Listeners

if TYPE_CHECKING:
    from localaws.cloud import Cloud

MAX_DESCRIPTION = 256
MAX_BATCH = 25
LATE_ROLLBACK_POLLS = 2
NO_ROLLBACK = "No auto rollback triggered since deployment terminated before adding any instances"


class CodeDeploy(Applications):
    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self.deployments: dict[str, Deployment] = {}  # oldest first, rollbacks included
        self._revisions: dict[tuple[str, str], Json] = {}
        self._polls_until_rollback: dict[Deployment, int] = {}

        # For tests to set. A hook is its function's name or ARN.
        self.firing_alarms: set[str] = set()
        self.failing_hooks: set[str] = set()
        self.silent_hooks: set[str] = set()

    def deployment(self, deployment_id: str) -> Deployment:
        if deployment_id not in self.deployments:
            raise AwsError(
                "DeploymentDoesNotExistException", f"The deployment {deployment_id} could not be found"
            )
        return self.deployments[deployment_id]

    def history(self, group: Group) -> list[Deployment]:
        """Newest first."""
        return [each for each in reversed(self.deployments.values()) if each.group is group]

    def _last_success(self, group: Group) -> Deployment | None:
        return next((each for each in self.history(group) if each.status == "Succeeded"), None)

    def revision_for(
        self, application: str, group: str, task_definition: str, hooks: dict[str, str] | None = None
    ) -> Json:
        """A revision that changes only the task definition."""
        service = self.cloud.ecs.service(*service_of(self.group(application, group).settings))
        entry = service.primary.settings["loadBalancers"][0]
        return appspec.revision(task_definition, entry["containerName"], entry["containerPort"], hooks or {})

    def get_deployment_group(self, request: Json) -> Json:
        group = self.group(request["applicationName"], request["deploymentGroupName"])
        success = self._last_success(group)
        info = {
            **request,
            **group.settings,
            "deploymentGroupId": group.id,
            "computePlatform": "ECS",
            "ec2TagFilters": [],
            "onPremisesInstanceTagFilters": [],
            "autoScalingGroups": [],
            "outdatedInstancesStrategy": "UPDATE",
            "terminationHookEnabled": False,
            "targetRevision": views.revision(success.request.get("revision")) if success else None,
            "lastAttemptedDeployment": views.summary(next(iter(self.history(group)), None)),
            "lastSuccessfulDeployment": views.summary(success),
        }
        return {"deploymentGroupInfo": info}

    def create_deployment(self, request: Json) -> Json:
        group = self.group(request["applicationName"], request.get("deploymentGroupName", ""))
        digest = _checked_digest(request.get("revision"))
        if len(request.get("description", "")) > MAX_DESCRIPTION:
            raise AwsError(
                "DescriptionTooLongException", f"The description exceeds {MAX_DESCRIPTION} characters"
            )
        check_alarms(request.get("overrideAlarmConfiguration"))
        check_rollback(request.get("autoRollbackConfiguration"))
        config = request.get("deploymentConfigName") or group.settings["deploymentConfigName"]
        self.check_config(config, Listeners(self.cloud, group.settings))
        self.check_role(group.settings["serviceRoleArn"])
        self._check_is_idle(group)
        deployment = Deployment(self.cloud, group, request)
        self.deployments[deployment.id] = deployment
        self._revisions[group.application, digest] = request["revision"]
        return {"deploymentId": deployment.id}

    def _check_is_idle(self, group: Group) -> None:
        # A rollback that is about to start wins the race for the group.
        for original in [each for each in self._polls_until_rollback if each.group is group]:
            self._start_rollback(original)
        if active := next((each for each in self.history(group) if each.is_active), None):
            name = (
                f"{group.name} (id={group.id})" if self.cloud.switches.busy_error_has_group_id else group.name
            )
            message = f"The Deployment Group '{name}' already has an active Deployment '{active.id}'"
            raise AwsError("DeploymentLimitExceededException", message)

    def get_application_revision(self, request: Json) -> Json:
        name = self.application(request["applicationName"])["applicationName"]
        wanted = request["revision"].get("appSpecContent", {})
        digest = wanted.get("sha256") or appspec.digest(wanted.get("content", ""))
        if (name, digest) not in self._revisions:
            raise AwsError("RevisionDoesNotExistException", "The revision does not exist")
        content = self._revisions[name, digest]["appSpecContent"] | {"sha256": digest}
        return {
            "applicationName": name,
            "revision": {"revisionType": "AppSpecContent", "appSpecContent": content},
        }

    def get_deployment(self, request: Json) -> Json:
        return {"deploymentInfo": views.deployment(self.deployment(request["deploymentId"]))}

    def batch_get_deployments(self, request: Json) -> Json:
        ids = request["deploymentIds"]
        if not ids:
            raise AwsError("DeploymentIdRequiredException", "At least one deployment ID must be specified")
        if len(ids) > MAX_BATCH:
            raise AwsError(
                "BatchLimitExceededException", f"Up to {MAX_BATCH} deployment IDs can be specified"
            )
        # AWS does not promise the order of the request.
        return {
            "deploymentsInfo": [
                views.deployment(self.deployments[each]) for each in sorted(ids) if each in self.deployments
            ]
        }

    def list_deployments(self, request: Json) -> Json:
        if ("applicationName" in request) != ("deploymentGroupName" in request):
            missing = "DeploymentGroupName" if "applicationName" in request else "ApplicationName"
            raise AwsError(
                f"{missing}RequiredException", "Specify both an application and a group, or neither"
            )
        found = list(reversed(self.deployments.values()))
        if "applicationName" in request:
            found = self.history(self.group(request["applicationName"], request["deploymentGroupName"]))
        listed = [each.id for each in found if not each.unlisted_polls and _passes_filters(each, request)]
        for each in found:
            each.unlisted_polls = max(each.unlisted_polls - 1, 0)
        return {"deployments": listed}

    def get_deployment_target(self, request: Json) -> Json:
        deployment = self.deployment(request["deploymentId"])
        if deployment.status == "Created":
            raise AwsError("DeploymentNotStartedException", f"The deployment {deployment.id} has not started")
        if request["targetId"] != views.target_id(deployment):
            raise AwsError(
                "DeploymentTargetDoesNotExistException", f"The target {request['targetId']} does not exist"
            )
        return {
            "deploymentTarget": {"deploymentTargetType": "ECSTarget", "ecsTarget": views.target(deployment)}
        }

    def _active_deployment(self, deployment_id: str) -> Deployment:
        deployment = self.deployment(deployment_id)
        if not deployment.is_active:
            state = "ABORTED" if deployment.status == "Stopped" else deployment.status.upper()
            message = f"The deployment {deployment.id} is already in state {state}"
            raise AwsError("DeploymentAlreadyCompletedException", message)
        return deployment

    def stop_deployment(self, request: Json) -> Json:
        deployment = self._active_deployment(request["deploymentId"])
        deployment.stop_request = deployment.stop_request or request
        return {"status": "Pending", "statusMessage": "Stopping Pending. Stopping to schedule commands."}

    def continue_deployment(self, request: Json) -> None:
        deployment = self._active_deployment(request.get("deploymentId", ""))
        wait = request.get("deploymentWaitType", "READY_WAIT")
        if deployment.waiting_for != wait:
            code = (
                "DeploymentIsNotInReadyStateException"
                if wait == "READY_WAIT"
                else "InvalidDeploymentStatusException"
            )
            raise AwsError(code, f"The deployment {deployment.id} is not in the state {wait}")
        deployment.waiting_for = None

    def roll_back(self, original: Deployment) -> None:
        timing = self.cloud.switches.rollback_appears
        if original.green is None or timing == "never":
            original.rollback_info = {"rollbackMessage": NO_ROLLBACK}
            list(original.undo())
        elif timing == "late":
            self._polls_until_rollback[original] = LATE_ROLLBACK_POLLS
        else:
            self._start_rollback(original)

    def _start_rollback(self, original: Deployment) -> None:
        self._polls_until_rollback.pop(original, None)
        success = self._last_success(original.group)
        rollback = Rollback(original, success.request.get("revision") if success else None)
        self.deployments[rollback.id] = rollback

    def next_deadline(self) -> float | None:
        return min(
            (each.deadline for each in self.deployments.values() if each.deadline is not None), default=None
        )

    def tick(self) -> bool:
        deployments, moved = list(self.deployments.values()), bool(self._polls_until_rollback)
        for original in list(self._polls_until_rollback):
            self._polls_until_rollback[original] -= 1
            if not self._polls_until_rollback[original]:
                self._start_rollback(original)
        for deployment in deployments:
            deployment.unlisted_polls = max(deployment.unlisted_polls - 1, 0)
            moved |= deployment.is_active and deployment.tick()
        return moved

    def snapshot(self) -> Json:
        return {
            "applications": sorted(self.applications),
            "configs": sorted(self.configs),
            "groups": {group.arn: self._group_state(group) for group in self.groups.values()},
        }

    def _group_state(self, group: Group) -> Json:
        # Alarms that were cleared read back differently from alarms that were never set, and mean the same.
        alarms = group.settings.get("alarmConfiguration", {})
        return {
            **group.settings,
            "alarmConfiguration": alarms if any(alarms.values()) else None,
            "tags": self.tags[group.arn],
            "active_deployments": sum(each.is_active for each in self.history(group)),
        }

    def leftovers(self) -> list[str]:
        configs = (self.cloud.arn("codedeploy", f"deploymentconfig:{name}") for name in self.configs)
        return [
            *map(self.application_arn, self.applications),
            *configs,
            *(each.arn for each in self.groups.values()),
        ]


def _checked_digest(revision: Json | None) -> str:
    if revision is None:
        raise AwsError("RevisionRequiredException", "The revision must be specified")
    inline = revision.get("appSpecContent", {})
    if revision.get("revisionType") != "AppSpecContent" or "content" not in inline:
        raise AwsError(
            "InvalidRevisionException", "The local AWS deploys only a revision of type AppSpecContent"
        )
    digest = appspec.digest(inline["content"])
    if inline.get("sha256", digest) != digest:
        raise AwsError("InvalidRevisionException", "The sha256 does not match the AppSpec content")
    return digest


def _passes_filters(deployment: Deployment, request: Json) -> bool:
    created, period = deployment.times["createTime"], request.get("createTimeRange", {})
    in_period = period.get("start", created) <= created <= period.get("end", created)
    return in_period and deployment.status in (request.get("includeOnlyStatuses") or [deployment.status])
