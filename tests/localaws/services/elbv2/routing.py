"""Listeners and rules."""

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json, clone
from localaws.services.elbv2.actions import invalid, normalise_actions, normalise_conditions
from localaws.services.elbv2.resources import (
    Listener,
    LoadBalancer,
    Route,
    Rule,
    TargetGroup,
    describe_as_rule,
    weights_of,
)
from localaws.services.elbv2.state import State, as_pairs, checked_tags, from_pairs

TLS_SETTINGS = ("SslPolicy", "Certificates", "AlpnPolicy", "MutualAuthentication")
LISTENER_SETTINGS = ("Port", "Protocol", *TLS_SETTINGS)
WEB_PROTOCOLS = ("HTTP", "HTTPS")
SECURE_PROTOCOLS = ("HTTPS", "TLS")
PROTOCOLS_WITHOUT_ATTRIBUTES = ("TLS", "UDP")
MAX_LISTENERS = 50


def _default_attributes(listener: Listener) -> dict[str, str]:
    if listener.balancer.is_network:
        return {"tcp.idle_timeout.seconds": "350"}
    return {"routing.http.response.server.enabled": "true"}


def _check_group(group: TargetGroup, balancer: LoadBalancer) -> None:
    if group.balancer not in (None, balancer):
        message = "The following target groups cannot be associated with more than one load balancer"
        raise AwsError("TargetGroupAssociationLimit", f"{message}: {group.arn}")
    if (group.settings.get("Protocol", "HTTP") in WEB_PROTOCOLS) == balancer.is_network:
        message = f"The listener and the following target groups have incompatible protocols: {group.arn}"
        raise AwsError("IncompatibleProtocols", message)


def _check_stickiness(actions: list[Json], groups: list[TargetGroup]) -> None:
    forwards = [action["ForwardConfig"] for action in actions if "ForwardConfig" in action]
    sticks = any(forward["TargetGroupStickinessConfig"]["Enabled"] for forward in forwards)
    if len(groups) > 1 and not sticks and any(group.is_sticky for group in groups):
        raise AwsError(
            "InvalidConfigurationRequest",
            "You must enable group stickiness on a rule if you enabled "
            "target stickiness on one of its target groups",
        )


def _priority_in_use(priority: int) -> AwsError:
    return AwsError("PriorityInUse", f"Priority '{priority}' is currently in use")


def _duplicate_listener() -> AwsError:
    return AwsError("DuplicateListener", "A listener already exists on this port for this load balancer")


class Routing(State):
    def create_listener(self, request: Json) -> Json:
        balancer = self.balancer(request["LoadBalancerArn"])
        settings = self._checked_settings(balancer, api.pick(request, LISTENER_SETTINGS))
        self._check_weights_are_taken(balancer, request["DefaultActions"])
        actions = self._checked_actions(request["DefaultActions"], balancer, settings["Protocol"], [])
        tags = checked_tags(request.get("Tags", []))
        for existing in balancer.listeners:
            if (existing.settings, existing.actions) == (settings, actions):
                return {"Listeners": [existing.describe()]}
            if existing.settings["Port"] == settings["Port"]:
                raise _duplicate_listener()
        if len(balancer.listeners) >= MAX_LISTENERS:
            raise AwsError("TooManyListeners", "You've reached the limit on the number of listeners")
        arn = f"{balancer.arn.replace(':loadbalancer/', ':listener/')}/{self.cloud.new_id()}"
        listener = Listener(arn, balancer, settings, self.cloud.new_id())
        balancer.listeners.append(listener)
        self.listeners[arn] = self.rules[listener.default_rule_arn] = listener
        self.tags |= {arn: tags, listener.default_rule_arn: {}}
        self.made_at[arn] = self.cloud.now()
        self._write_actions(listener, actions)
        return {"Listeners": [listener.describe()]}

    def modify_listener(self, request: Json) -> Json:
        listener = self.listener(request["ListenerArn"])
        secure = request.get("Protocol", listener.settings["Protocol"]) in SECURE_PROTOCOLS
        kept = listener.settings if secure else api.pick(listener.settings, ("Port", "Protocol"))
        settings = self._checked_settings(listener.balancer, kept | api.pick(request, LISTENER_SETTINGS))
        others = [each for each in listener.balancer.listeners if each is not listener]
        if any(each.settings["Port"] == settings["Port"] for each in others):
            raise _duplicate_listener()
        self._check_weights_are_taken(listener.balancer, request.get("DefaultActions", []))
        wanted = request.get("DefaultActions", clone(listener.actions))
        actions = self._checked_actions(wanted, listener.balancer, settings["Protocol"], listener.actions)
        listener.settings = settings
        if settings["Protocol"] in PROTOCOLS_WITHOUT_ATTRIBUTES:
            listener.attributes = {}
        self._write_actions(listener, actions)
        return {"Listeners": [listener.describe()]}

    def _checked_settings(self, balancer: LoadBalancer, settings: Json) -> Json:
        if "Port" not in settings or "Protocol" not in settings:
            raise invalid("A listener port and protocol must be specified")
        protocol = settings["Protocol"]
        if (protocol in WEB_PROTOCOLS) == balancer.is_network:
            raise invalid(f"Listener protocol '{protocol}' is not supported on this type of load balancer")
        if settings.get("AlpnPolicy") and protocol != "TLS":
            raise invalid(f"An ALPN policy cannot be specified for {protocol} listeners")
        if protocol in SECURE_PROTOCOLS:
            return self._checked_tls_settings(settings)
        if any(settings.get(name) for name in TLS_SETTINGS):
            raise invalid(f"A certificate or security policy cannot be specified for {protocol} listeners")
        return api.pick(settings, ("Port", "Protocol"))

    def _checked_tls_settings(self, settings: Json) -> Json:
        certificates = settings.get("Certificates", [])
        if len(certificates) != 1 or "IsDefault" in certificates[0]:
            raise invalid(f"Exactly one certificate must be specified for {settings['Protocol']} listeners")
        arn = certificates[0].get("CertificateArn", "")
        if arn in self.missing_certificates or self._is_too_new(arn):
            raise AwsError("CertificateNotFound", f"Certificate '{arn}' not found")
        if not settings.setdefault("SslPolicy", "ELBSecurityPolicy-2016-08").startswith("ELBSecurityPolicy-"):
            raise AwsError("SSLPolicyNotFound", f"SSL policy '{settings['SslPolicy']}' not found")
        if settings["Protocol"] == "HTTPS":
            settings.setdefault("MutualAuthentication", {"Mode": "off"})
        elif "MutualAuthentication" in settings:
            raise invalid("Mutual authentication is supported only on HTTPS listeners")
        return settings

    def _is_too_new(self, certificate: str) -> bool:
        """CloudFormation waits for a certificate by itself, so one that it has used is known."""
        now = self.cloud.now()
        if self.cloud.actor != "provider":
            self.certificates_known_from[certificate] = now
        lag = self.cloud.switches.new_certificate_lag_seconds
        return now < self.certificates_known_from.setdefault(certificate, now + lag)

    def delete_listener(self, request: Json) -> None:
        listener = self.listener(request["ListenerArn"])
        for route in listener.routes():
            self._forget(route)
        listener.balancer.listeners.remove(listener)
        del (
            self.listeners[listener.arn],
            self.rules[listener.default_rule_arn],
            self.tags[listener.default_rule_arn],
        )

    def describe_listeners(self, request: Json) -> Json:
        if ("LoadBalancerArn" in request) == bool(request.get("ListenerArns")):
            raise invalid("You must specify either listener ARNs or a load balancer ARN")
        arns = request.get("ListenerArns")
        listeners = map(self.listener, arns) if arns else self.balancer(request["LoadBalancerArn"]).listeners
        return {"Listeners": [listener.describe() for listener in listeners]}

    def _listener_with_attributes(self, arn: str) -> Listener:
        """Terraform and AWS's own controller avoid these calls. The error's real text is not known."""
        listener = self.listener(arn)
        if (protocol := listener.settings["Protocol"]) in PROTOCOLS_WITHOUT_ATTRIBUTES:
            raise invalid(f"Listener attributes are not supported for {protocol} listeners")
        return listener

    def describe_listener_attributes(self, request: Json) -> Json:
        listener = self._listener_with_attributes(request["ListenerArn"])
        return {"Attributes": as_pairs(_default_attributes(listener) | listener.attributes)}

    def modify_listener_attributes(self, request: Json) -> Json:
        listener = self._listener_with_attributes(request["ListenerArn"])
        changes = from_pairs(request["Attributes"])
        for key in changes:
            if not key.startswith("tcp." if listener.balancer.is_network else "routing.http."):
                raise invalid(f"Listener attribute key '{key}' is not recognized")
        defaults, attributes = _default_attributes(listener), listener.attributes | changes
        listener.attributes = {
            key: value for key, value in attributes.items() if value != defaults.get(key, "")
        }
        return self.describe_listener_attributes(request)

    def create_rule(self, request: Json) -> Json:
        listener, priority = self.listener(request["ListenerArn"]), request["Priority"]
        conditions = normalise_conditions(request["Conditions"])
        if listener.balancer.is_network and any(each["Field"] != "source-ip" for each in conditions):
            raise invalid("A rule on a Network Load Balancer takes only a source-ip condition")
        self._check_weights_are_taken(listener.balancer, request["Actions"])
        actions = self._checked_actions(
            request["Actions"], listener.balancer, listener.settings["Protocol"], []
        )
        tags = checked_tags(request.get("Tags", []))
        if priority in listener.rules:
            raise _priority_in_use(priority)
        if sum(len(each.rules) for each in listener.balancer.listeners) >= self.max_rules:
            raise AwsError(
                "TooManyRules", "You've reached the limit on the number of rules per load balancer"
            )
        rule = Rule(listener.rule_arn(self.cloud.new_id()), listener, priority)
        rule.conditions, rule.transforms = conditions, request.get("Transforms", [])
        listener.rules[priority] = self.rules[rule.arn] = rule
        self.tags[rule.arn], self.made_at[rule.arn] = tags, self.cloud.now()
        self._write_actions(rule, actions)
        return {"Rules": [describe_as_rule(rule)]}

    def modify_rule(self, request: Json) -> Json:
        rule = self._ordinary_rule(request["RuleArn"])
        listener = rule.listener
        if request.get("ResetTransforms") and "Transforms" in request:
            raise invalid("You cannot specify both Transforms and ResetTransforms")
        conditions = (
            normalise_conditions(request["Conditions"]) if "Conditions" in request else rule.conditions
        )
        self._check_weights_are_taken(listener.balancer, request.get("Actions", []))
        wanted = request.get("Actions", clone(rule.actions))
        actions = self._checked_actions(
            wanted, listener.balancer, listener.settings["Protocol"], rule.actions
        )
        rule.conditions = conditions
        rule.transforms = (
            [] if request.get("ResetTransforms") else request.get("Transforms") or rule.transforms
        )
        self._write_actions(rule, actions)
        return {"Rules": [describe_as_rule(rule)]}

    def set_rule_priorities(self, request: Json) -> Json:
        moves = {self._ordinary_rule(each["RuleArn"]): each["Priority"] for each in request["RulePriorities"]}
        for rule, priority in moves.items():
            if sum(moves.get(each, each.priority) == priority for each in rule.listener.rules.values()) > 1:
                raise _priority_in_use(priority)
        for rule, priority in moves.items():
            rule.priority = priority
        for listener in {rule.listener for rule in moves}:
            listener.rules = {rule.priority: rule for rule in listener.rules.values()}
        return {"Rules": [describe_as_rule(rule) for rule in moves]}

    def delete_rule(self, request: Json) -> None:
        self._forget(self._ordinary_rule(request["RuleArn"]))

    def describe_rules(self, request: Json) -> Json:
        if ("ListenerArn" in request) == bool(request.get("RuleArns")):
            raise invalid("You must specify either listener rule ARNs or a listener ARN")
        arns = request.get("RuleArns")
        routes = map(self.rule, arns) if arns else self.listener(request["ListenerArn"]).routes()
        if not self.cloud.switches.nlb_rules_described:
            routes = [route for route in routes if not route.listener.balancer.is_network]
        return {"Rules": [describe_as_rule(route) for route in routes]}

    def set_weights(self, route: Route, weights: dict[str, int]) -> None:
        """Rewrite a forward action's groups and nothing else, as CodeDeploy and ECS do."""
        listener, actions = route.listener, clone(route.actions)
        for action in actions:
            if "ForwardConfig" in action:
                groups = [{"TargetGroupArn": arn, "Weight": weight} for arn, weight in weights.items()]
                action["ForwardConfig"]["TargetGroups"] = groups
        actions = self._checked_actions(actions, listener.balancer, listener.settings["Protocol"], [])
        with self.cloud.changing("elbv2"):
            self._write_actions(route, actions)

    def _ordinary_rule(self, arn: str) -> Rule:
        rule = self.rule(arn)
        if not isinstance(rule, Rule):
            raise AwsError("OperationNotPermitted", f"Default rule '{arn}' cannot be modified or deleted")
        return rule

    def _check_weights_are_taken(self, balancer: LoadBalancer, requested: list[Json]) -> None:
        if not balancer.is_network or self.cloud.switches.nlb_takes_weights:
            return
        forwards = (action.get("ForwardConfig", {}) for action in requested)
        if any("Weight" in group for forward in forwards for group in forward.get("TargetGroups", [])):
            raise invalid("You cannot specify a target group weight on load balancers of type 'network'")

    def _checked_actions(
        self, wanted: list[Json], balancer: LoadBalancer, protocol: str, existing: list[Json]
    ) -> list[Json]:
        actions = normalise_actions(wanted, protocol, existing)
        groups = [self.target_group(arn) for arn in weights_of(actions)]
        for group in groups:
            _check_group(group, balancer)
        _check_stickiness(actions, groups)
        return actions

    def _write_actions(self, route: Route, actions: list[Json]) -> None:
        before, after = route.weights(), weights_of(actions)
        with self.cloud.watch.rewriting(route):
            route.actions = actions
            for arn in before.keys() ^ after.keys():
                self._set_use(self.target_groups[arn], route, used=arn in after)

    def _set_use(self, group: TargetGroup, route: Route, *, used: bool) -> None:
        shown, balancer = group.balancer_arns(), group.balancer
        if used:
            group.used_by[route.arn] = route
        else:
            del group.used_by[route.arn]
        if group.balancer is not balancer:
            group.stale_balancers, group.stale_reads = shown, self.cloud.switches.load_balancer_arns_lag

    def _forget(self, route: Route) -> None:
        self._write_actions(route, [])
        del self.tags[route.arn]
        if isinstance(route, Rule):
            del self.rules[route.arn], route.listener.rules[route.priority]
