"""Takes the packaged binary through templates/examples/fargate.yaml on the local AWS, in real time."""

import os
import platform
import re
import sys
import textwrap
import time
from collections.abc import Callable
from pathlib import Path

from localaws.account import RELEASED_EXAMPLES, ROOT, SURROUNDINGS, LocalAws
from localaws.stack.stack import Stack, StackEvent

ARCHITECTURE = "arm64" if platform.machine() in ("aarch64", "arm64") else "x86_64"
PACKAGE = Path(os.environ.get("BLUEGREEN_PACKAGE", ROOT / f"dist/cfn-bluegreen-{ARCHITECTURE}.zip"))

WIDTH = 100
NAME_WIDTH = 24
LOGGED_PROGRESS = re.compile(r" INFO Deployment: ((?:Started|Waiting for) .*)\n")
TASK_PROGRESS = re.compile(r"Waiting for deployment \S+ \(\w+, (.*)\)")
BARE_STATUS = re.compile(r"Waiting for deployment \S+ \(\w+\)")
PROVIDERS_REASON = re.compile(r"Message returned: (.*) \(RequestId: ")


def show(name: str, text: str) -> None:
    """Prints two columns, and wraps the second."""
    label = f"   {name:<{NAME_WIDTH}}"
    print(textwrap.fill(text, WIDTH, initial_indent=label, subsequent_indent=" " * len(label)), flush=True)


class Commentary:
    """Shows what happens to this project's resources: their stack events, and the deployment's log."""

    def __init__(self, aws: LocalAws) -> None:
        self._aws = aws
        self._log_lines_read = 0
        self._last_progress = ""
        aws.cloudformation.on_event = self._show_event
        self._follow_log()

    def _show_event(self, event: StackEvent) -> None:
        self._show_progress()
        if not event.type.startswith("Custom::"):
            return
        if event.status == "CREATE_COMPLETE":
            show(event.logical_id, f"created ({event.type})")
        elif event.status == "UPDATE_COMPLETE" and event.type != "Custom::InitialValue":
            show(event.logical_id, "rolled back" if self._is_rolling_back() else "updated")
        elif event.status.endswith("_FAILED"):
            reason = PROVIDERS_REASON.search(event.reason)
            show(event.logical_id, f"FAILED: {reason[1] if reason else event.reason}")

    def _is_rolling_back(self) -> bool:
        return any("ROLLBACK" in stack.status for stack in self._aws.cloudformation.stacks)

    def _follow_log(self) -> None:
        """A deployment has no stack events while it runs, so its log is read on a timer."""
        self._show_progress()
        self._aws.clock.after(0.2, self._follow_log)

    def _show_progress(self) -> None:
        lines = LOGGED_PROGRESS.findall(self._aws.function.log)
        for line in lines[self._log_lines_read :]:
            progress = TASK_PROGRESS.sub(r"\1", line)
            if progress != self._last_progress and not BARE_STATUS.fullmatch(line):
                show("Deployment", progress[0].lower() + progress[1:])
                self._last_progress = progress
        self._log_lines_read = len(lines)


class Demo:
    def __init__(self, aws: LocalAws) -> None:
        self.aws = aws
        self.stack: Stack

    def play(self) -> None:
        certificate = SURROUNDINGS["CertificateArn"].replace("first", "renewed")
        self.aws.cloud.ecs.crash_image("web:3", exit_code=137)

        self._step("1. Create the stack, with the image web:1", self._create, "CREATE_COMPLETE")
        self._step(
            "2. Change the image to web:2. The stack update deploys it blue/green",
            lambda: self.stack.update(Image="web:2"),
            "UPDATE_COMPLETE",
        )
        self._step(
            "3. Change the certificate. The template still names blue, and traffic must stay on green",
            lambda: self.stack.update(CertificateArn=certificate),
            "UPDATE_COMPLETE",
        )
        self._step(
            "4. Change the image to web:3, which crashes. The update must fail and say why",
            lambda: self.stack.update(Image="web:3"),
            "UPDATE_ROLLBACK_COMPLETE",
        )
        self._step("5. Delete the stack", self.stack.delete, "DELETE_COMPLETE")

    def _create(self) -> None:
        self.stack = self.aws.create_stack(RELEASED_EXAMPLES / "fargate.yaml", "shop", Image="web:1")
        self.aws.cloud.settle()

    def _step(self, title: str, act: Callable[[], object], expected: str) -> None:
        print(f"\n{title}", flush=True)
        act()
        if self.stack.status != expected:
            sys.exit(f"The stack should be {expected}, but is {self.stack!r}.")
        self.aws.verify()
        outcome = self._leftovers() if expected == "DELETE_COMPLETE" else self._traffic()
        print(f"-> {self.stack.status}. {outcome}")

    def _traffic(self) -> str:
        cloud, listener = self.aws.cloud, self.stack.ref("ProductionListener")
        colours = {
            self.stack.attribute("BlueTargetGroup", "TargetGroupName"): "blue",
            self.stack.attribute("GreenTargetGroup", "TargetGroupName"): "green",
        }
        shares = ", ".join(
            f"{share:.0f}% to {colours[name]}" for name, share in cloud.traffic(listener).items()
        )
        definitions = [cloud.ecs.definition(name).spec for name in sorted(cloud.serving(listener))]
        images = ", ".join(each["containerDefinitions"][0]["image"] for each in definitions)
        return f"Port 443 sends {shares}, where {images or 'nothing'} answers."

    def _leftovers(self) -> str:
        if left := self.aws.cloud.leftovers():
            sys.exit(f"Left behind: {', '.join(left)}")
        return "Nothing is left behind."


def main() -> None:
    print("This runs templates/examples/fargate.yaml on a local stand-in for AWS: an ECS service with two")
    print("target groups, blue and green. The stack's native resources are not shown.")
    started = time.monotonic()
    with LocalAws(package=PACKAGE) as aws:
        Commentary(aws)
        Demo(aws).play()
        calls = len(aws.gateway.journal)
    print(
        f"\n{calls} signed calls to the local AWS in {time.monotonic() - started:.0f} s. No account was used."
    )


if __name__ == "__main__":
    main()
