"""Names for the ids that the local AWS generates, so that a fixture fits any run."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from localaws.cloud import Cloud
from localaws.services.elbv2.resources import Route

LOAN_TAG = "cfn-bluegreen:surge:"
UNREPEATABLE = re.compile(
    r"(?<=request id )[0-9a-f-]{36}|(?<=container-instance )\w+|\d+(?= new tasks stopped)"
)
"""What a message quotes that differs from run to run, and that no request reads back."""
PLACEHOLDER = re.compile(r"\$\{([^}]+)\}")


class Names:
    """Turns each id into `${name}` and back. It remembers what it has seen, since resources get deleted."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._ids: dict[str, str] = {}
        self._names: dict[str, str] = {}

    def learn(self) -> None:
        with self._cloud.lock:
            for name, generated in (*_balancing(self._cloud), *_deploying(self._cloud), *_lent(self._cloud)):
                self._ids[name] = generated
                self._names[generated] = name

    def hide(self, value: Any) -> Any:
        self.learn()
        text = json.dumps(value)
        for generated, name in self._names.items():
            text = text.replace(generated, f"${{{name}}}")
        return json.loads(UNREPEATABLE.sub("...", text))

    def fill(self, value: Any) -> Any:
        self.learn()
        return json.loads(PLACEHOLDER.sub(lambda found: self._ids[found[1]], json.dumps(value)))


def routes(cloud: Cloud) -> Iterator[tuple[str, Route]]:
    """Every listener and rule, with a name such as `main:80` or `main:80 rule 10`."""
    for listener in cloud.elbv2.listeners.values():
        name = f"{listener.balancer.name}:{listener.settings['Port']}"
        yield name, listener
        for priority, rule in listener.rules.items():
            yield f"{name} rule {priority}", rule


def _balancing(cloud: Cloud) -> Iterator[tuple[str, str]]:
    for balancer in cloud.elbv2.balancers.values():
        yield balancer.name, _last_part(balancer.arn)
    for group in cloud.elbv2.target_groups.values():
        yield group.name, _last_part(group.arn)
    for name, route in routes(cloud):
        yield name, _last_part(route.arn)
        yield f"hash of {name}", _claim_hash(route.arn)


def _deploying(cloud: Cloud) -> Iterator[tuple[str, str]]:
    for group in cloud.codedeploy.groups.values():
        yield f"id of group {group.name}", group.id
    started = [each for each in cloud.codedeploy.deployments.values() if not each.rolls_back]
    for number, deployment in enumerate(started, 1):
        yield f"deployment {number}", deployment.id
        if deployment.green:
            yield f"task set {number}", deployment.green.id
    for rollback in cloud.codedeploy.deployments.values():
        if rollback.rolls_back:
            yield f"rollback {started.index(rollback.rolls_back) + 1}", rollback.id


def _lent(cloud: Cloud) -> Iterator[tuple[str, str]]:
    """Instances are all alike, so only the one that a loan names can be told from the rest."""
    for group in cloud.autoscaling.groups.values():
        for key, value in group.tag_values().items():
            if key.startswith(LOAN_TAG) and (chosen := re.search(r"i-\w+", value)):
                yield "chosen instance", chosen[0]


def _last_part(arn: str) -> str:
    return arn.rpartition("/")[2]


def _claim_hash(arn: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(arn.encode()).digest()).decode()[:6]
