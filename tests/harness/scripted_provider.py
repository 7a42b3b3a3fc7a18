"""A stand-in for the provider, to test the stack engine with, and a template that uses it."""

import json
from collections.abc import Iterator
from typing import Final
from urllib.parse import urlsplit

from localaws.account import LocalAws
from localaws.stack.template import Json

TEMPLATE = """
Parameters:
  Value: {Type: String, Default: P0}
Resources:
  Thing:
    Type: Custom::Thing
    Properties: {ServiceToken: scripted, Value: !Ref Value}
  Later:
    Type: AWS::Logs::LogGroup
    DependsOn: Thing
    Properties:
      Tags: [{Key: value, Value: !Ref Value}]
"""
SILENCE: Final = None


def failed(physical_id: str) -> Json:
    return {"Status": "FAILED", "Reason": "it broke", "PhysicalResourceId": physical_id}


def succeeded(physical_id: str, **data: str) -> Json:
    return {"PhysicalResourceId": physical_id, "Data": data}


class ScriptedProvider:
    """Gives the replies in `script` in turn, and then succeeds."""

    idle = True

    def __init__(self, aws: LocalAws) -> None:
        self.aws = aws
        self.script: list[Json | None] = []
        self.events: list[Json] = []
        self.statuses: list[str] = []
        self.resource_statuses: list[str] = []
        aws.cloudformation.custom.providers["scripted"] = self

    def invoke_async(self, event: Json) -> None:
        self.events.append(event)
        stacks = self.aws.cloud.call("cloudformation", "DescribeStacks", StackName=event["StackId"])
        self.statuses.append(stacks["Stacks"][0]["StackStatus"])
        names = {"StackName": event["StackId"], "LogicalResourceId": event["LogicalResourceId"]}
        resource = self.aws.cloud.call("cloudformation", "DescribeStackResource", **names)
        self.resource_statuses.append(resource["StackResourceDetail"]["ResourceStatus"])
        reply = self.script.pop(0) if self.script else {}
        if reply is not SILENCE:
            self.answer(event, reply)

    def answer(self, event: Json, reply: Json) -> None:
        body = {name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")}
        body |= {"Status": "SUCCESS", "PhysicalResourceId": event.get("PhysicalResourceId", "A"), **reply}
        url = urlsplit(event["ResponseURL"])
        headers = {"Content-Length": "any"}
        self.aws.responses.receive("PUT", f"{url.path}?{url.query}", headers, json.dumps(body).encode())

    def seen(self, since: int = 0) -> list[str]:
        """Each event as "type id properties old-properties"."""

        def words(event: Json) -> Iterator[str | None]:
            yield event["RequestType"]
            yield event.get("PhysicalResourceId")
            yield event["ResourceProperties"].get("Value")
            yield event.get("OldResourceProperties", {}).get("Value")

        return [" ".join(filter(None, words(event))) for event in self.events[since:]]
