"""Runs cfn-lint with only this project's rules."""

import functools
import json

from cfnlint.decode import cfn_yaml
from cfnlint.rules import Rules
from cfnlint.template import Template

from localaws.account import ROOT
from localaws.stack.template import Json

RULES = ROOT / "templates/lint"


@functools.cache
def _rules() -> Rules:
    return Rules.create_from_directory(str(RULES))


def findings(template: Json) -> list[str]:
    """Each as "E9501 message"."""
    cfn = Template("template.yaml", cfn_yaml.loads(json.dumps(template, ensure_ascii=False)))
    return [f"{rule.id} {match.message}" for rule in _rules().values() for match in rule.match(cfn)]
