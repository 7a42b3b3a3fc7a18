"""ECS's own blue/green: how a deployment starts, and the operations on deployments and revisions."""

from localaws.errors import AwsError
from localaws.services.api import Json, clone
from localaws.services.ecs import revision_views
from localaws.services.ecs.clusters import Clusters, check_batch, look_up
from localaws.services.ecs.definitions import invalid
from localaws.services.ecs.resources import Service, TaskSet
from localaws.services.ecs.service_deployment import PRODUCTION, TEST, ServiceDeployment, pair_of, route_of


def is_blue_green(settings: Json) -> bool:
    entries = settings["loadBalancers"]
    return settings["deploymentController"]["type"] == "ECS" and any(
        "advancedConfiguration" in e for e in entries
    )


def _check_rules(advanced: Json) -> None:
    for role in (PRODUCTION, TEST):
        if ":listener/app/" in advanced.get(role, ""):
            raise invalid(
                f"{role} has an invalid ARN format. Must be RuleArn for ALB or ListenerArn for NLB. "
                f"Got: {advanced[role]}"
            )
    if advanced[PRODUCTION] == advanced.get(TEST):
        raise invalid(
            f"The following rules cannot be used as both production and test listener rules: {advanced[TEST]}"
        )


class BlueGreen(Clusters):
    def start_blue_green(self, service: Service, settings: Json) -> None:
        if service.controller != "ECS" and len(service.task_sets) > 1:
            raise invalid(
                "Updating the deployment controller is not supported when there are multiple tasksets in the "
                "service. Please ensure your service has only one taskset and try again."
            )
        for entry in settings["loadBalancers"]:
            _check_rules(entry["advancedConfiguration"])
        source = self._serving(service, settings["loadBalancers"][0])
        entries = [self._placed(entry, is_first=not source) for entry in settings["loadBalancers"]]
        definition = self.definition(settings["taskDefinition"])
        target = self.cloud.ecs.add_task_set(service, definition, settings | {"loadBalancers": entries})
        for task_set in service.task_sets:
            task_set.status = "PRIMARY" if task_set is target else "ACTIVE"

        service.target_groups.update(group for entry in entries for group in pair_of(entry))
        service.production_listener = None  # ECS answers for a rule, not for a whole listener.
        if service.is_deploying:
            service.deployments[-1].end("STOPPED")
            service.deployments[-1].reason = "Replaced by a newer service deployment."
        arn = f"{service.arn.replace(':service/', ':service-deployment/')}/{self.cloud.new_id(21)}"
        configuration = clone(settings.get("deploymentConfiguration", {}))
        service.deployments.append(
            ServiceDeployment(self.cloud, arn, source, target, configuration, self.cloud.now())
        )

    def _busiest_group(self, entry: Json) -> str:
        route = route_of(self.cloud, entry, PRODUCTION)
        shares = route.shares() if route else {}
        return max(pair_of(entry), key=lambda group: shares.get(group, 0))

    def _serving(self, service: Service, entry: Json) -> TaskSet | None:
        busiest = self._busiest_group(entry)
        return max(service.task_sets, key=lambda each: busiest in each.target_groups, default=None)

    def _placed(self, entry: Json, *, is_first: bool) -> Json:
        """The entry with the new tasks' group as its own, and the other as the alternate."""
        placed: Json = clone(entry)
        stays = is_first and not self.cloud.switches.first_revision_in_alternate_group
        if (self._busiest_group(entry) == entry["targetGroupArn"]) != stays:
            placed["advancedConfiguration"]["alternateTargetGroupArn"], placed["targetGroupArn"] = pair_of(
                entry
            )
        return placed

    def _deployments(self) -> dict[str, ServiceDeployment]:
        return {each.arn: each for service in self.cloud.ecs.services() for each in service.deployments}

    def next_deadline(self) -> float | None:
        running = (each for each in self._deployments().values() if each.service.status == "ACTIVE")
        return min((each.deadline for each in running if each.deadline is not None), default=None)

    def list_service_deployments(self, request: Json) -> Json:
        service = self.cloud.ecs.service(request.get("cluster"), request["service"])
        wanted = (
            each for each in service.deployments[::-1] if each.status in request.get("status", [each.status])
        )
        return {"serviceDeployments": [revision_views.brief(each) for each in wanted]}

    def describe_service_deployments(self, request: Json) -> Json:
        arns = request["serviceDeploymentArns"]
        check_batch(arns, "serviceDeploymentArns", 20)
        keys = {arn: arn for arn in arns}
        return look_up("serviceDeployments", keys, self._deployments(), revision_views.deployment)

    def describe_service_revisions(self, request: Json) -> Json:
        arns = request["serviceRevisionArns"]
        check_batch(arns, "serviceRevisionArns", 20)
        deployed = (each for it in self._deployments().values() for each in (it.source, it.target) if each)
        revisions = {revision_views.revision_arn(each): each for each in deployed}
        return look_up("serviceRevisions", {arn: arn for arn in arns}, revisions, revision_views.revision)

    def stop_service_deployment(self, request: Json) -> Json:
        deployment = self._deployments().get(request["serviceDeploymentArn"])
        if not deployment:
            raise AwsError("ServiceDeploymentNotFoundException", "The service deployment was not found.")
        if deployment.status not in ("PENDING", "IN_PROGRESS"):
            raise AwsError("ConflictException", f"The service deployment is {deployment.status}.")
        deployment.roll_back("Service deployment rolled back because it was stopped by the user.")
        return {"serviceDeploymentArn": deployment.arn}
