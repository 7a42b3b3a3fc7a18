"""Shows what happens to this project's resources: their stack events, and the progress in the log."""

import re

from botocore.exceptions import ClientError

from trial.account import Account, Json, every
from trial.console import show
from trial.stack import is_about_the_stack, reason_of

# What the provider logs, and how that is shown.
PROGRESS = {
    r" Service: Started (deployment \S+)": r"started \1",
    r" Service: Waiting for deployment \S+ \(\w+, (.*)\)": r"\1",
    r" Service: Phase await-health": "the traffic has moved; checking the new targets' health",
}


def progress_in(line: str) -> str:
    for pattern, wording in PROGRESS.items():
        if found := re.search(pattern, line):
            return found.expand(wording)
    return ""


def read_log(account: Account, provider: str, since: int = 0) -> list[Json]:
    return every(
        account.logs, "filter_log_events", "events", logGroupName=f"/aws/lambda/{provider}", startTime=since
    )


class Commentary:
    def __init__(self, account: Account, provider: str) -> None:
        self._account = account
        self._provider = provider
        self._read_up_to = 0
        self._last_progress = ""
        self._is_rolling_back = False

    def show_event(self, event: Json) -> None:
        name, status = event["LogicalResourceId"], event["ResourceStatus"]
        if is_about_the_stack(event):
            self._is_rolling_back = "ROLLBACK" in status
        elif status.endswith("_FAILED"):
            show(name, f"FAILED: {reason_of(event)}")
        elif event["ResourceType"].startswith("Custom::") and status == "CREATE_COMPLETE":
            show(name, f"created ({event['ResourceType']})")
        elif event["ResourceType"].startswith("Custom::") and status == "UPDATE_COMPLETE":
            show(name, "rolled back" if self._is_rolling_back else "updated")

    def show_progress(self) -> None:
        """A deployment has no stack events while it runs."""
        for progress in map(progress_in, self.new_log_lines()):
            if progress and progress != self._last_progress:
                show("Service", progress)
                self._last_progress = progress

    def new_log_lines(self) -> list[str]:
        try:
            entries = read_log(self._account, self._provider, self._read_up_to)
        except ClientError:
            return []  # The steps do not depend on the log. The report says if it cannot be read.
        self._read_up_to = max((each["timestamp"] + 1 for each in entries), default=self._read_up_to)
        return [each["message"] for each in entries]
