"""Checks the actions and conditions of a request, and fills in what AWS fills in."""

from localaws.errors import AwsError
from localaws.services.api import Json

CONFIG_OF_ACTION = {
    "forward": "ForwardConfig",
    "redirect": "RedirectConfig",
    "fixed-response": "FixedResponseConfig",
    "authenticate-oidc": "AuthenticateOidcConfig",
    "authenticate-cognito": "AuthenticateCognitoConfig",
    "jwt-validation": "JwtValidationConfig",
}
ROUTING = {"forward", "redirect", "fixed-response"}
SESSION_DEFAULTS = {
    "SessionCookieName": "AWSELBAuthSessionCookie",
    "Scope": "openid",
    "SessionTimeout": 604800,
    "OnUnauthenticatedRequest": "authenticate",
}
DEFAULTS: dict[str, Json] = {
    "redirect": {
        "Protocol": "#{protocol}",
        "Port": "#{port}",
        "Host": "#{host}",
        "Path": "/#{path}",
        "Query": "#{query}",
    },
    "authenticate-oidc": SESSION_DEFAULTS,
    "authenticate-cognito": SESSION_DEFAULTS,
}
CONFIG_OF_CONDITION = {
    "host-header": "HostHeaderConfig",
    "path-pattern": "PathPatternConfig",
    "http-header": "HttpHeaderConfig",
    "http-request-method": "HttpRequestMethodConfig",
    "query-string": "QueryStringConfig",
    "source-ip": "SourceIpConfig",
}
REPEATABLE_CONDITIONS = {"http-header", "query-string"}
CONDITIONS_WITH_PLAIN_VALUES = {"host-header", "path-pattern"}


def invalid(message: str) -> AwsError:
    return AwsError("ValidationError", message)


def normalise_actions(actions: list[Json], protocol: str, existing: list[Json]) -> list[Json]:
    _check_order(actions)
    on_alb = protocol in ("HTTP", "HTTPS")
    for action in actions:
        kind = action["Type"]
        config = CONFIG_OF_ACTION[kind]
        if (kind != "forward" and not on_alb) or (kind not in ROUTING and protocol != "HTTPS"):
            message = f"The action type '{kind}' is not valid with the protocol '{protocol}'"
            raise AwsError("InvalidLoadBalancerAction", message)
        if kind == "forward":
            action[config] = _forward_config(action, on_alb)
        if set(action) - {"Type", "Order"} != {config}:
            raise invalid(f"An action of type '{kind}' must have '{config}' and no other configuration")
        action[config] = DEFAULTS.get(kind, {}) | action[config]
        if kind == "authenticate-oidc":
            _resolve_client_secret(action[config], existing)
    return actions


def _check_order(actions: list[Json]) -> None:
    orders = {action.get("Order") for action in actions}
    if len(actions) > 1 and (None in orders or len(orders) < len(actions)):
        raise invalid("Each of several actions must have its own order")
    routes = [action["Type"] in ROUTING for action in sorted(actions, key=lambda each: each.get("Order", 1))]
    if sum(routes) != 1 or not routes[-1]:
        message = "Exactly one forward, redirect or fixed-response action is required, and it must be last"
        raise AwsError("InvalidLoadBalancerAction", message)


def _forward_config(action: Json, on_alb: bool) -> Json:
    config, named = action.get("ForwardConfig", {}), action.pop("TargetGroupArn", None)
    groups = config.get("TargetGroups") or [{"TargetGroupArn": named}]
    arns = [group.get("TargetGroupArn") for group in groups]
    if not all(arns):
        raise invalid("A target group ARN must be specified")
    if named and arns != [named]:
        raise invalid(
            "You can specify both 'TargetGroupArn' and 'ForwardConfig' only for one, identical group"
        )
    if len(set(arns)) < len(arns) or len(arns) > 5:
        raise invalid("A forward action takes up to 5 target groups, each of them once")
    if len(groups) == 1:
        groups[0].setdefault("Weight", 1)
    if not all(0 <= group.get("Weight", -1) <= 999 for group in groups):
        raise invalid("Each target group must have a weight between 0 and 999")
    stickiness = {"Enabled": False} | config.get("TargetGroupStickinessConfig", {})
    duration = stickiness.get("DurationSeconds", 0 if stickiness["Enabled"] and on_alb else 1)
    if not 1 <= duration <= 604800:
        raise invalid("Target group stickiness duration must be between 1 and 604800 seconds")
    return {"TargetGroups": groups, "TargetGroupStickinessConfig": stickiness}


def _resolve_client_secret(config: Json, existing: list[Json]) -> None:
    reuse = config.pop("UseExistingClientSecret", False)
    if reuse and "ClientSecret" in config:
        raise invalid("You cannot both specify a client secret and set UseExistingClientSecret to true")
    for action in existing:
        if reuse and "AuthenticateOidcConfig" in action:
            config["ClientSecret"] = action["AuthenticateOidcConfig"]["ClientSecret"]
    if not config.get("ClientSecret"):
        raise invalid("You must either specify a client secret or set UseExistingClientSecret to true")


def normalise_conditions(conditions: list[Json]) -> list[Json]:
    if not conditions:
        raise invalid("A condition must be specified")
    fields = [each.get("Field") for each in conditions if each.get("Field") not in REPEATABLE_CONDITIONS]
    if len(set(fields)) < len(fields):
        raise invalid("A rule can have only one condition of each type, except http-header and query-string")
    values = [value for condition in conditions for value in _normalise_condition(condition)]
    if len(values) > 5:
        raise invalid("A rule can only have '5' condition values and regex values")
    if sum(value.count("*") for value in values if isinstance(value, str)) > 6:
        raise invalid("A rule can only have '6' wildcards")
    return conditions


def _normalise_condition(condition: Json) -> list[object]:
    """Put plain values in both of the places where Describe shows them, and return all the values."""
    field = condition.get("Field", "")
    if field not in CONFIG_OF_CONDITION:
        raise invalid(f"Condition field '{field}' must be one of {list(CONFIG_OF_CONDITION)}")
    name = CONFIG_OF_CONDITION[field]
    plain = {key: condition[key] for key in ("Values", "RegexValues") if condition.get(key)}
    if plain and name in condition:
        raise invalid(f"You cannot provide both Values and '{name}' for a condition of type '{field}'")
    if plain and field in CONDITIONS_WITH_PLAIN_VALUES:
        condition[name] = plain
    config = condition.get(name, {})
    values = [*config.get("Values", []), *config.get("RegexValues", [])]
    if not values and "IpAddressType" not in config:
        raise invalid(f"A condition value must be specified in '{name}'")
    if field in CONDITIONS_WITH_PLAIN_VALUES and "Values" in config:
        condition["Values"] = config["Values"]
    return values
