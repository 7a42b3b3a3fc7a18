"""What a call asks a stack to be, after the checks that CloudFormation makes before it starts anything."""

import re
from dataclasses import dataclass

from localaws.errors import AwsError
from localaws.stack.template import Json, ValidationError, bind_parameters, load_template

MAX_TEMPLATE_BYTES = 51200
IAM_CAPABILITIES = {"CAPABILITY_IAM", "CAPABILITY_NAMED_IAM"}


@dataclass(frozen=True)
class Submission:
    template: Json
    parameters: Json
    """A value for each parameter that the template declares."""
    tags: dict[str, str]

    def described_parameters(self) -> list[Json]:
        described = []
        for name, value in self.parameters.items():
            text = ",".join(value) if isinstance(value, list) else value
            if self.template["Parameters"][name].get("NoEcho") in (True, "true"):
                text = "****"
            described.append({"ParameterKey": name, "ParameterValue": text})
        return described


NOTHING = Submission({}, {}, {})


def read_submission(request: Json, previous: Submission) -> Submission:
    """A parameter that is left out takes its default. Tags stay unless a list, even empty, is given."""
    template = previous.template if request.get("UsePreviousTemplate") else _template(request)
    _check_capabilities(template, request.get("Capabilities", []))
    given = {each["ParameterKey"]: _value(each, previous) for each in request.get("Parameters", [])}
    parameters = bind_parameters(template, given)
    _check_patterns(template, parameters)
    tags = {tag["Key"]: tag["Value"] for tag in request["Tags"]} if "Tags" in request else previous.tags
    return Submission(template, parameters, tags)


def _template(request: Json) -> Json:
    if "TemplateBody" not in request:
        raise ValidationError("The local AWS takes a template only as TemplateBody")
    if len(request["TemplateBody"].encode()) > MAX_TEMPLATE_BYTES:
        raise ValidationError(f"templateBody must have length less than or equal to {MAX_TEMPLATE_BYTES}")
    return load_template(request["TemplateBody"])


def _value(parameter: Json, previous: Submission) -> object:
    name = parameter["ParameterKey"]
    if not parameter.get("UsePreviousValue"):
        return parameter.get("ParameterValue", "")
    if name not in previous.parameters:
        raise ValidationError(f"Cannot specify usePreviousValue for {name}, not in the previous template")
    return previous.parameters[name]


def _check_capabilities(template: Json, capabilities: list[str]) -> None:
    has_iam = any(resource["Type"].startswith("AWS::IAM::") for resource in template["Resources"].values())
    if has_iam and IAM_CAPABILITIES.isdisjoint(capabilities):
        raise AwsError("InsufficientCapabilitiesException", "Requires capabilities : [CAPABILITY_IAM]")


def _check_patterns(template: Json, parameters: Json) -> None:
    for name, value in parameters.items():
        pattern = template["Parameters"][name].get("AllowedPattern", ".*")
        items = value if isinstance(value, list) else [value]
        if not all(re.fullmatch(pattern, item, re.DOTALL) for item in items):
            raise ValidationError(f"Parameter '{name}' must match pattern {pattern}")
