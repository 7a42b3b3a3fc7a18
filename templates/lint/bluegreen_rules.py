"""The rules that `cfn-lint --append-rules` finds in this folder.

cfn-lint runs each file alone, outside any package, and skips those whose name starts with an underscore. So
it runs only this one, which makes the package beside it importable.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))

from cfn_bluegreen._names import Attributes, TypeNames
from cfn_bluegreen._order import AssociationBeforeRule, RouteOutlivesGroup, ServiceBeforeListener
from cfn_bluegreen._properties import Properties
from cfn_bluegreen._releases import DeploymentBesidePipeline, UnretainedTaskDefinition
from cfn_bluegreen._routes import NativeForward, UnmovedRoute
from cfn_bluegreen._services import ChangingSetting, ChangingTaskDefinition, ServiceName, TargetType

__all__ = [
    "AssociationBeforeRule",
    "Attributes",
    "ChangingSetting",
    "ChangingTaskDefinition",
    "DeploymentBesidePipeline",
    "NativeForward",
    "Properties",
    "RouteOutlivesGroup",
    "ServiceBeforeListener",
    "ServiceName",
    "TargetType",
    "TypeNames",
    "UnmovedRoute",
    "UnretainedTaskDefinition",
]
