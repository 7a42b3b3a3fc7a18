"""What a user chooses when deploying a stack, besides its template and parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    change_set: bool = False
    """As the CLI's `deploy` and the CDK do it. A new stack is in review first, then has a LastUpdatedTime."""
    disable_rollback: bool = False
    """A failure ends in CREATE_FAILED or UPDATE_FAILED. Native replacements need `express` then."""
    express: bool = False
    delete_on_failure: bool = False
    """OnFailure=DELETE: a failed create goes straight to DELETE_IN_PROGRESS."""
    tags: Mapping[str, str] = field(default_factory=dict)


EXPRESS = Options(express=True, disable_rollback=True)
"""Express mode with its default, which is to disable rollback."""
