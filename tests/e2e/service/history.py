"""Histories of the example stack with a Custom::BlueGreenService in place of the native service."""

import random

from e2e import history
from e2e.history import CANARY, ROLLED_BACK, History
from e2e.routed_service import ref, renamed
from localaws.account import LocalAws
from localaws.stack.template import Json

NOT_NEEDED = ("InitialTaskDefinition", "InitialSubnets", "InitialSecurityGroups", "Deployment")


class ServiceHistory(History):
    deployer = "Service"

    def __init__(self, aws: LocalAws, chance: random.Random) -> None:
        aws.update_provider(TaskRoleArns="*")
        super().__init__(aws, chance)
        self.count = 2
        """How many tasks should run."""

    def first_template(self) -> Json:
        template = super().first_template()
        resources = template["Resources"]
        release = resources["Deployment"]["Properties"]
        resources["Service"]["Type"] = "Custom::BlueGreenService"
        resources["Service"]["Properties"] |= {
            **{name: release[name] for name in ("ServiceToken", "TaskDefinition", "NetworkConfiguration")},
            "EnableExecuteCommand": False,
            "Deployment": {"ApplicationName": ref("Application")},
        }
        for name in NOT_NEEDED:
            del resources[name]
        del template["Outputs"], resources["ScalingPolicy"], resources["ScalableTarget"]
        return template

    def check(self) -> None:
        super().check()
        service, wanted = self.aws.cloud.ecs.service(self.stack.ref("Cluster"), "web"), self._properties()
        assert len(service.primary.tasks) == self.count
        assert service.settings["healthCheckGracePeriodSeconds"] == wanted["HealthCheckGracePeriodSeconds"]
        for task in service.primary.tasks:
            assert task.service_settings["enableExecuteCommand"] == wanted["EnableExecuteCommand"]

    def service_edit(self) -> None:
        self._update(self._kept(self._service_change()))

    def rolled_back_service_edit(self) -> None:
        change = self._service_change()
        # The rollback goes back to the template's count, and not to auto scaling's.
        if "DesiredCount" in change:
            self.count = self._properties()["DesiredCount"]
        self.aws.cloudformation.fail_after(self.deployer)
        self._update(self._edit(self.deployer, change), ROLLED_BACK)

    def service_edit_during_a_canary(self) -> None:
        self.image = self._new_image()
        self._start_pipeline(self.image, CANARY)
        self.service_edit()
        self._let_deployments_end()

    def task_definition_edit(self) -> None:
        self._update(self.stack.template, LogLevel=f"level-{next(self._numbers)}")

    def auto_scaling(self) -> None:
        self.count = self.chance.randint(1, 4)
        service = {"cluster": self.stack.ref("Cluster"), "service": "web"}
        self.aws.cloud.call("ecs", "UpdateService", **service, desiredCount=self.count)

    def refused_service_name(self) -> None:
        self._update(self._edit(self.deployer, {"ServiceName": "web2"}), ROLLED_BACK)

    def new_logical_id(self) -> None:
        old, self.deployer = self.deployer, f"Service{next(self._numbers)}"
        template = renamed(self.stack.template, old, self.deployer, AdoptExisting=True)
        services = template["Resources"]["DeploymentGroup"]["Properties"]["ECSServices"]
        services[0]["ServiceName"] = {"Fn::GetAtt": [self.deployer, "Name"]}
        self._update(template)
        self._update(self._edit(self.deployer, {"AdoptExisting": None}))

    def _properties(self) -> Json:
        return dict(self.stack.template["Resources"][self.deployer]["Properties"])

    def _service_change(self) -> Json:
        now, number = self._properties(), next(self._numbers)
        changes: list[Json] = [
            {"DesiredCount": now["DesiredCount"] % 4 + 1},
            {"HealthCheckGracePeriodSeconds": 100 + number},
            {"Tags": [{"Key": f"edit-{number}", "Value": "yes"}]},
            {"EnableExecuteCommand": not now["EnableExecuteCommand"]},
            {"ForceNewDeployment": {"EnableForceNewDeployment": True, "ForceNewDeploymentNonce": number}},
        ]
        first, second = self.chance.choices(changes, k=2)
        return first | second

    def _kept(self, change: Json) -> Json:
        self.count = change.get("DesiredCount", self.count)
        return self._edit(self.deployer, change)


STEPS = (
    *history.STEPS,
    ServiceHistory.service_edit,
    ServiceHistory.rolled_back_service_edit,
    ServiceHistory.service_edit_during_a_canary,
    ServiceHistory.task_definition_edit,
    ServiceHistory.auto_scaling,
    ServiceHistory.refused_service_name,
    ServiceHistory.new_logical_id,
)
