"""Single events for one resource, with the same stack id, request ids and dates in every run."""

from typing import Any

from compatibility.names import LOAN_TAG, Names
from contract.site import LOGICAL_ID
from contract.subject import Subject
from contract.subjects import DEPLOYMENT
from localaws.account import LocalAws
from localaws.stack.responses import Answer, Request
from localaws.stack.template import Json
from localaws.switches import Switches

FIRST_UPDATE = 1_700_000_000
SWITCHES = Switches(new_route_lag_seconds=0, departed_group="dropped", termination_flag_turns_true=True)
"""With these the release reaches every one of its waits. With the usual ones, it fails before some."""
PROVIDER_PARAMETERS = {"AllowSurge": "true"}
ROLLING_BACK = "UPDATE_ROLLBACK_IN_PROGRESS"


class Stage:
    """No stack operation runs, so no later event can make good what an earlier one forgot.

    Edits are those of `Site`, and apply to the subject's properties.
    """

    def __init__(self, aws: LocalAws, subject: Subject, **parameters: Any) -> None:
        self.aws, self.cloud, self.clock, self.gateway = aws, aws.cloud, aws.clock, aws.gateway
        self.subject = subject
        self.site = subject.site(aws, **parameters)
        self.names = Names(aws.cloud)
        self.id = ""
        self._edit: Json = {}
        self._earlier_edit: Json = {}
        self._updates = 0

    def create(self, edit: Json | None = None, **details: Any) -> Request:
        self._edit = edit or {}
        return self._event("Create", **details)

    def update(self, edit: Json) -> Request:
        self._earlier_edit, self._edit = self._edit, edit
        self._updates += 1
        return self._event("Update", old=self.site.properties(self._earlier_edit))

    def rollback(self) -> Request:
        """Of the last update, whether or not that was sent."""
        self._earlier_edit, self._edit = self._edit, self._earlier_edit
        return self._event("Update", old=self.site.properties(self._earlier_edit), stack_status=ROLLING_BACK)

    def delete(self, **details: Any) -> Request:
        return self._event("Delete", **details)

    def assume_created(self, physical_id: str, edit: Json | None = None) -> None:
        self.id, self._edit = physical_id, edit or {}

    def send(self, request: Request) -> Answer:
        answer = self.aws.deliver(request)
        self.aws.settle()
        self.id = answer.physical_id
        return answer

    def succeed(self, *requests: Request) -> None:
        for request in requests:
            answer = self.send(request)
            assert answer.status == "SUCCESS", answer.reason

    def release_from_same_stack(self) -> None:
        """A Custom::EcsDeployment beside the subject deploys, up to its termination wait."""
        properties = self.site.resolve(DEPLOYMENT.properties | DEPLOYMENT.change | {"DeployOnCreate": True})
        request = self.aws.request(
            "Create", DEPLOYMENT.type, properties, logical_id="Release", stack=self.site.stack
        )
        answer = self.aws.deliver(request)
        assert answer.status == "SUCCESS", answer.reason
        self.aws.settle()

    def cancel(self) -> None:
        self.site.stack.enter(ROLLING_BACK)
        self._date_the_stack()

    def sit_out(self) -> None:
        """Lets every deployment run to its end."""
        self.cloud.settle(self.clock.advance)

    def resize(self, instances: int) -> None:
        self.site.call(
            "autoscaling", "SetDesiredCapacity", AutoScalingGroupName="instances", DesiredCapacity=instances
        )

    def tag_instances(self, key: str, value: str) -> None:
        tag = {"ResourceId": "instances", "ResourceType": "auto-scaling-group", "PropagateAtLaunch": False}
        self.site.call("autoscaling", "CreateOrUpdateTags", Tags=[tag | {"Key": key, "Value": value}])

    @property
    def loans(self) -> dict[str, str]:
        tags = self.cloud.autoscaling.group("instances").tag_values()
        return {key: value for key, value in tags.items() if key.startswith(LOAN_TAG)}

    def _event(self, request_type: str, **details: Any) -> Request:
        details = {"logical_id": LOGICAL_ID, "stack": self.site.stack, "physical_id": self.id, **details}
        request = self.aws.request(request_type, self.site.type, self.site.properties(self._edit), **details)
        request.event["RequestId"] = f"request-{len(self.aws.requests)}"
        self._date_the_stack()
        return request

    def _date_the_stack(self) -> None:
        """Markers and hand-overs record this date."""
        self.site.stack.last_updated = FIRST_UPDATE + self._updates if self._updates else None
