"""The stack of templates/routed_service.yaml, and the words that tests of listeners and rules use."""

import json
from pathlib import Path
from typing import Any

from localaws.account import LocalAws
from localaws.stack.stack import Stack
from localaws.stack.template import Json, load_template

TEMPLATE = Path(__file__).parent / "templates/routed_service.yaml"
CANARY = "CodeDeployDefault.ECSCanary10Percent5Minutes"
NEW_CERTIFICATE = [{"CertificateArn": "arn:aws:acm:us-east-1:111122223333:certificate/second"}]
OWNER = "cfn-bluegreen:owner"
SECRET = "first-s3cret"

KINDS = ("Listener", "Rule")
"""Each is a logical id, and the end of its operations' names."""
ACTIONS = {"Listener": "DefaultActions", "Rule": "Actions"}
EDITS: dict[str, Json] = {
    "Listener": {"Certificates": NEW_CERTIFICATE},
    "Rule": {"Conditions": [{"Field": "path-pattern", "Values": ["/v2/*"]}]},
}
"""Changes that leave the actions alone."""
NATIVE_TYPES = {
    "Listener": "AWS::ElasticLoadBalancingV2::Listener",
    "Rule": "AWS::ElasticLoadBalancingV2::ListenerRule",
}
NOT_FOUND = {"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": "404"}}
COGNITO = {
    "Type": "authenticate-cognito",
    "AuthenticateCognitoConfig": {
        "UserPoolArn": "arn:aws:cognito-idp:us-east-1:111122223333:userpool/us-east-1_a",
        "UserPoolClientId": "web",
        "UserPoolDomain": "login",
        "SessionTimeout": 60,
        "AuthenticationRequestExtraParams": {"prompt": "login", "ui.locale": "a&b"},
    },
}


def ref(logical_id: str) -> Json:
    return {"Ref": logical_id}


def forward(group: str = "Blue") -> Json:
    return {"Type": "forward", "TargetGroupArn": ref(group)}


def weighted(stickiness: Json | None = None, **weights: int) -> Json:
    groups = [{"TargetGroupArn": ref(name), "Weight": weight} for name, weight in weights.items()]
    more = {"TargetGroupStickinessConfig": stickiness} if stickiness else {}
    return {"Type": "forward", "ForwardConfig": {"TargetGroups": groups, **more}}


def login(secret: str | None = SECRET, **more: Any) -> Json:
    urls = ("Issuer", "AuthorizationEndpoint", "TokenEndpoint", "UserInfoEndpoint")
    config = {name: f"https://login.example.com/{name}" for name in urls} | {"ClientId": "web"}
    given = {"ClientSecret": secret} if secret else {}
    return {"Type": "authenticate-oidc", "AuthenticateOidcConfig": config | given | more}


def with_login(kind: str, secret: str | None = SECRET, **more: Any) -> Json:
    """A change that has to write the actions."""
    return {ACTIONS[kind]: [login(secret, **more), forward()]}


def edited(template: Json | Path = TEMPLATE, /, **changes: Json) -> Json:
    """The template with properties changed, by logical id. None removes a property."""
    body = load_template(template)
    for logical_id, properties in changes.items():
        merged = body["Resources"][logical_id]["Properties"] | properties
        body["Resources"][logical_id]["Properties"] = {k: v for k, v in merged.items() if v is not None}
    return body


def renamed(template: Json, old: str, new: str, **properties: Any) -> Json:
    """Gives a resource another logical id, in every reference too."""
    body = load_template(json.dumps(template).replace(f'"{old}"', f'"{new}"'))
    return edited(body, **{new: properties})


def made_native(template: Json, *kinds: str) -> Json:
    ours_only = dict.fromkeys(("ServiceToken", "TargetGroupArns", "ECSService"))
    body = edited(template, **dict.fromkeys(kinds, ours_only))
    for kind in kinds:
        body["Resources"][kind] |= {"Type": NATIVE_TYPES[kind], "DependsOn": ["Blue", "Green"]}
    return body


def start_release(
    aws: LocalAws, application: str, group: str, image: str, port: int = 80, **request: Any
) -> str:
    """Starts a deployment of a new revision of `web`, as a pipeline does."""
    container = {"name": "web", "image": image, "memory": 512, "portMappings": [{"containerPort": port}]}
    definition = aws.cloud.call(
        "ecs", "RegisterTaskDefinition", family="web", networkMode="awsvpc", containerDefinitions=[container]
    )["taskDefinition"]["taskDefinitionArn"]
    return aws.cloud.start_deployment(application, group, definition, **request)


class RoutedService:
    def __init__(self, aws: LocalAws, template: Json | Path = TEMPLATE, /, **changes: Json) -> None:
        self.aws = aws
        self.stack: Stack = aws.create_stack(edited(template, **changes))
        assert self.stack.status == "CREATE_COMPLETE", self.stack

    def start_deployment(self, **request: Any) -> str:
        """Runs it as far as it goes without time passing: to its canary, or its termination wait."""
        deployment = start_release(self.aws, "app", "web", "web:next", **request)
        self.aws.cloud.settle()
        return deployment

    def start_canary(self) -> str:
        return self.start_deployment(deploymentConfigName=CANARY)

    def finish(self, deployment: str) -> str:
        self.aws.cloud.settle(self.aws.clock.advance)
        return self.aws.cloud.codedeploy.deployment(deployment).status

    def swap(self) -> "RoutedService":
        assert self.finish(self.start_deployment()) == "Succeeded"
        return self

    def update(self, template: Json, ending: str = "UPDATE_COMPLETE") -> list[str]:
        """Returns the provider's writes, each as its operation and its members other than the address."""
        since = len(self.aws.gateway.journal)
        assert self.stack.update(template).status == ending, self.stack
        assert not self.stack.abandoned
        return [
            " ".join(
                [call.operation, *sorted(call.params.keys() - {"ListenerArn", "RuleArn", "ResourceArns"})]
            )
            for call in self.aws.gateway.writes(since)
        ]

    def edit(self, logical_id: str, /, **properties: Any) -> list[str]:
        return self.update(edited(self.stack.template, **{logical_id: properties}))

    def failed_edit(self, logical_id: str, /, **properties: Any) -> list[str]:
        return self.update(
            edited(self.stack.template, **{logical_id: properties}), "UPDATE_ROLLBACK_COMPLETE"
        )

    def route(self, logical_id: str) -> Any:
        return self.aws.cloud.elbv2.route(self.stack.ref(logical_id))

    def traffic(self, logical_id: str) -> dict[str, float]:
        return self.aws.cloud.traffic(self.stack.ref(logical_id))

    def weights(self, logical_id: str) -> dict[str, int]:
        return {arn.split("/")[1]: weight for arn, weight in self.route(logical_id).weights().items()}

    def set_weights(self, logical_id: str, **weights: int) -> None:
        """Writes the action behind CloudFormation's back."""
        by_arn = {self.stack.ref(name): weight for name, weight in weights.items()}
        with self.aws.cloud.acting_as("user"):
            self.aws.cloud.elbv2.set_weights(self.route(logical_id), by_arn)

    def tags(self, logical_id: str) -> dict[str, str]:
        return dict(self.aws.cloud.elbv2.tags[self.stack.ref(logical_id)])

    def secret(self, logical_id: str) -> str:
        return str(self.route(logical_id).actions[0]["AuthenticateOidcConfig"]["ClientSecret"])

    def warnings(self, logical_id: str) -> str:
        return str(self.stack.attribute(logical_id, "Warnings"))

    def properties(self, logical_id: str, **changes: Any) -> Json:
        """As they were last sent, for an event of a test's own making."""
        return self.stack.resources[logical_id].properties | changes

    def delete(self) -> None:
        assert self.stack.delete().status == "DELETE_COMPLETE", self.stack
        assert self.aws.cloud.leftovers() == []
