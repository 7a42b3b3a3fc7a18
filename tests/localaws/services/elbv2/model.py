"""Load balancers, and ELBv2 as a whole."""

import re

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json
from localaws.services.elbv2.actions import invalid
from localaws.services.elbv2.resources import Listener, LoadBalancer, Rule, TargetGroup
from localaws.services.elbv2.routing import Routing
from localaws.services.elbv2.state import as_pairs, checked_tags, from_pairs, not_found
from localaws.services.elbv2.target_groups import TargetGroups


class Elbv2(Routing, TargetGroups):
    def create_load_balancer(self, request: Json) -> Json:
        name = request["Name"]
        if not re.fullmatch(r"(?!-|internal-)[A-Za-z0-9-]{1,32}(?<!-)", name):
            raise invalid(f"The load balancer name '{name}' must be 1 to 32 letters, digits or inner hyphens")
        if any(each.name == name for each in self.balancers.values()):
            raise AwsError("DuplicateLoadBalancerName", f"A load balancer with the same name '{name}' exists")
        settings = {
            "Type": "application",
            "Scheme": "internet-facing",
            "IpAddressType": "ipv4",
            "State": {"Code": "active"},
            "DNSName": f"{name}.{self.cloud.region}.elb.example",
            "CanonicalHostedZoneId": "ZLOCALAWS",
        } | api.members_of("elbv2", "LoadBalancer", request)
        kind = "net" if settings["Type"] == "network" else "app"
        balancer = LoadBalancer(self._new_arn(f"loadbalancer/{kind}/{name}"), name, settings)
        self.tags[balancer.arn] = checked_tags(request.get("Tags", []))
        self.balancers[balancer.arn] = balancer
        return {"LoadBalancers": [balancer.describe()]}

    def describe_load_balancers(self, request: Json) -> Json:
        named = [each for each in self.balancers.values() if each.name in request.get("Names", [])]
        if len(named) < len(request.get("Names", [])):
            raise not_found("loadbalancer")
        chosen = named or [self.balancer(arn) for arn in request.get("LoadBalancerArns", self.balancers)]
        return {"LoadBalancers": [balancer.describe() for balancer in chosen]}

    def modify_load_balancer_attributes(self, request: Json) -> Json:
        self.balancer(request["LoadBalancerArn"]).attributes |= from_pairs(request["Attributes"])
        return self.describe_load_balancer_attributes(request)

    def describe_load_balancer_attributes(self, request: Json) -> Json:
        return {"Attributes": as_pairs(self.balancer(request["LoadBalancerArn"]).attributes)}

    def delete_load_balancer(self, request: Json) -> None:
        if balancer := self.balancers.pop(request["LoadBalancerArn"], None):
            for listener in list(balancer.listeners):
                self.delete_listener({"ListenerArn": listener.arn})
            del self.tags[balancer.arn]

    def snapshot(self) -> Json:
        return {
            "balancers": {
                balancer.name: {
                    each.settings["Port"]: self._listener_state(each) for each in balancer.listeners
                }
                for balancer in self.balancers.values()
            },
            "target_groups": {group.name: self._group_state(group) for group in self.target_groups.values()},
        }

    def _listener_state(self, listener: Listener) -> Json:
        return {
            **listener.settings,
            "attributes": listener.attributes,
            "actions": listener.comparable_actions(),
            "rules": {priority: self._rule_state(rule) for priority, rule in listener.rules.items()},
            "tags": self.tags[listener.arn],
        }

    def _rule_state(self, rule: Rule) -> Json:
        return {
            "conditions": rule.conditions,
            "transforms": rule.transforms,
            "actions": rule.comparable_actions(),
            "tags": self.tags[rule.arn],
        }

    def _group_state(self, group: TargetGroup) -> Json:
        # A task's address is generated, like an id.
        targets = (
            "task" if each.of_ecs else f"{key[0]}:{key[1]}" for key, each in group.registered().items()
        )
        return {
            **group.settings,
            **group.attributes,
            "targets": sorted(targets),
            "tags": self.tags[group.arn],
        }

    def leftovers(self) -> list[str]:
        rules = [arn for arn, route in self.rules.items() if isinstance(route, Rule)]
        return [*self.balancers, *self.target_groups, *self.listeners, *rules]
