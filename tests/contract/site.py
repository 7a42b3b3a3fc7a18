"""One resource under test, in a stack of its own, on a foundation that belongs to somebody else."""

import json
import uuid
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Any

from localaws.account import LocalAws
from localaws.gateway import Request as HttpRequest
from localaws.gateway import Response
from localaws.gateway.journal import Call
from localaws.stack.responses import MOUNT, Answer, Request
from localaws.stack.stack import Stack
from localaws.stack.template import Json

FOUNDATION = Path(__file__).with_name("foundation.yaml")
LOGICAL_ID = "Subject"
ROLE = "arn:aws:iam::111122223333:role/codedeploy"
CANARY = "CodeDeployDefault.ECSCanary10Percent15Minutes"


class Site:
    """In properties, `$Name` is the foundation's resource. An edit replaces properties; None removes one."""

    def __init__(self, aws: LocalAws, resource_type: str, properties: Json, **parameters: Any) -> None:
        self.aws, self.cloud, self.gateway = aws, aws.cloud, aws.gateway
        self.type, self._properties = resource_type, properties
        self.foundation = aws.create_stack(FOUNDATION, "foundation", **parameters)
        assert self.foundation.status == "CREATE_COMPLETE", self.foundation
        self.cloud.settle()
        self.stack = self.new_stack("app")

    def new_stack(self, name: str) -> Stack:
        """Owner tags come from the stack's id, so that is the same in every run."""
        stack = self.aws.cloudformation.new_stack(name)
        stack.id = self.cloud.arn("cloudformation", f"stack/{name}/{uuid.uuid5(uuid.NAMESPACE_OID, name)}")
        return stack

    def resolve(self, value: Any) -> Any:
        references = {name: each.physical_id for name, each in self.foundation.resources.items()}
        return json.loads(Template(json.dumps(value)).substitute(references))

    def properties(self, edit: Json | None = None) -> Json:
        merged = self._properties | (edit or {})
        return dict(self.resolve({name: value for name, value in merged.items() if value is not None}))

    def template(self, **resources: Json) -> Json:
        """Takes an edit for each logical id."""
        token = {"ServiceToken": self.aws.service_token}
        return {
            "Resources": {
                name: {"Type": self.type, "Properties": token | self.properties(edit)}
                for name, edit in resources.items()
            }
        }

    def start(self, edit: Json | None = None) -> None:
        """Begins to create the stack, or to update it."""
        is_new = self.stack.status == "REVIEW_IN_PROGRESS"
        begin = self.stack.start_create if is_new else self.stack.start_update
        begin(self.template(**{LOGICAL_ID: edit or {}}))

    def finish(self) -> str:
        """The stack's status, once every request has ended."""
        self.stack.wait()
        self.aws.settle()
        return self.stack.status

    def attempt(self, edit: Json | None = None) -> str:
        self.start(edit)
        return self.finish()

    def apply(self, edit: Json | None = None) -> None:
        assert self.attempt(edit) in ("CREATE_COMPLETE", "UPDATE_COMPLETE"), self.stack

    def declare(self, **resources: Json) -> None:
        """Updates the stack to hold these logical ids."""
        self.stack.start_update(self.template(**resources))
        assert self.finish() == "UPDATE_COMPLETE" and not self.stack.failures, self.stack

    def delete(self) -> str:
        self.stack.start_delete()
        return self.finish()

    def send(self, request_type: str, properties: Json, **details: Any) -> Answer:
        """One event, outside any stack operation. `details` are those of LocalAws.request."""
        details = {"logical_id": LOGICAL_ID, "stack": self.stack, **details}
        return self.aws.send(request_type, self.type, properties, **details)

    def rewrite_answers(self, rewrite: Callable[[Json], Json | None]) -> None:
        """Edits each answer on its way to CloudFormation. None loses it."""

        def receive(request: HttpRequest) -> Response:
            answer = rewrite(json.loads(request.body))
            if answer is None:
                return Response(200)
            body = json.dumps(answer).encode()
            return Response(self.aws.responses.receive(request.method, request.target, request.headers, body))

        self.gateway.mount(MOUNT, receive)

    @property
    def id(self) -> str:
        return self.stack.ref(LOGICAL_ID)

    @property
    def attributes(self) -> Json:
        return self.stack.resources[LOGICAL_ID].attributes

    @property
    def reason(self) -> str:
        return self.stack.reason()

    def requests(self, request_type: str) -> list[Request]:
        return [request for request in self.aws.requests if request.type == request_type]

    def writes_after(self, moment: float) -> list[Call]:
        """Those that change the account, which a hand-over does not."""
        return [call for call in self.gateway.writes() if call.time > moment and call.service != "lambda"]

    def state(self) -> Json:
        """All that the account holds once nothing moves any more."""
        self.cloud.settle(self.aws.clock.advance)
        return self.cloud.snapshot()

    def call(self, service: str, operation: str, /, **params: Any) -> Json:
        """As somebody at the console."""
        return self.cloud.call(service, operation, **self.resolve(params))

    def add_group(self, service: str = "web", termination_wait: int = 5) -> None:
        """A deployment group called web, which no stack owns."""
        prefix, listener = ("", "$Production") if service == "web" else ("api-", "$ApiProduction")
        pair = {
            "targetGroups": [{"name": f"{prefix}blue"}, {"name": f"{prefix}green"}],
            "prodTrafficRoute": {"listenerArns": [listener]},
        }
        self.call(
            "codedeploy",
            "CreateDeploymentGroup",
            applicationName="shop",
            deploymentGroupName="web",
            serviceRoleArn=ROLE,
            deploymentConfigName="CodeDeployDefault.ECSAllAtOnce",
            deploymentStyle={"deploymentType": "BLUE_GREEN", "deploymentOption": "WITH_TRAFFIC_CONTROL"},
            blueGreenDeploymentConfiguration={
                "deploymentReadyOption": {"actionOnTimeout": "CONTINUE_DEPLOYMENT", "waitTimeInMinutes": 0},
                "terminateBlueInstancesOnDeploymentSuccess": {
                    "action": "TERMINATE",
                    "terminationWaitTimeInMinutes": termination_wait,
                },
            },
            ecsServices=[{"clusterName": "main", "serviceName": service}],
            loadBalancerInfo={"targetGroupPairInfoList": [pair]},
        )

    def remove_service(self, name: str) -> None:
        self.call("ecs", "DeleteService", cluster="main", service=name, force=True)
        self.cloud.settle()

    def send_traffic_elsewhere(self) -> None:
        """A service that has been replaced is deleted only once no listener forwards to it."""
        gone = [{"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": "410"}}]
        for listener in ("$Production", "$Test"):
            self.call("elbv2", "ModifyListener", ListenerArn=listener, DefaultActions=gone)

    def start_pipeline(self, config: str = "CodeDeployDefault.ECSAllAtOnce") -> str:
        """Deploys the revision that runs already, so only the groups trade places."""
        definition = self.foundation.ref("TaskDefinition")
        return self.cloud.start_deployment("shop", "web", definition, deploymentConfigName=config)

    def swap(self) -> None:
        deployment = self.cloud.codedeploy.deployment(self.start_pipeline())
        self.cloud.settle(self.aws.clock.advance)
        assert deployment.status == "Succeeded", deployment.error

    def start_canary(self) -> str:
        """Leaves a pipeline's deployment with part of the traffic, for 15 minutes."""
        deployment_id = self.start_pipeline(CANARY)
        self.cloud.settle()
        assert self.cloud.codedeploy.deployment(deployment_id).green_percent == 10
        return deployment_id
