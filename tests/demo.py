"""Takes the packaged binary through templates/examples/fargate.yaml on the local AWS, in real time."""

import platform
import re
import sys
import time
from collections.abc import Callable

from localaws.account import EXAMPLES, ROOT, SURROUNDINGS, LocalAws
from localaws.stack.stack import Stack, StackEvent

ARCHITECTURE = "arm64" if platform.machine() in ("aarch64", "arm64") else "x86_64"
PROGRESS_LINE = re.compile(r"T([\d:]{8})\S* \S+ INFO Deployment: (Started .*|Waiting for .*)")


class Demo:
    def __init__(self, aws: LocalAws) -> None:
        self.aws = aws
        self.stack: Stack
        self._progress_shown = 0
        aws.cloudformation.on_event = self._show_event

    def play(self) -> None:
        self._step("Create the stack", self._create, "CREATE_COMPLETE")
        self._step("Release web:2, blue/green", lambda: self.stack.update(Image="web:2"), "UPDATE_COMPLETE")
        certificate = SURROUNDINGS["CertificateArn"].replace("first", "renewed")
        self._step(
            "Change the certificate. The template still names blue, and traffic must stay on green",
            lambda: self.stack.update(CertificateArn=certificate),
            "UPDATE_COMPLETE",
        )
        self.aws.cloud.ecs.crash_image("web:3", exit_code=137)
        self._step(
            "Release web:3, which crashes",
            lambda: self.stack.update(Image="web:3"),
            "UPDATE_ROLLBACK_COMPLETE",
        )
        self._step("Delete the stack", self.stack.delete, "DELETE_COMPLETE")

    def _create(self) -> None:
        self.stack = self.aws.create_stack(EXAMPLES / "fargate.yaml", "web", Image="web:1")
        self.aws.cloud.settle()

    def _step(self, title: str, act: Callable[[], object], expected: str) -> None:
        print(f"\n== {title}")
        act()
        if self.stack.status != expected:
            sys.exit(f"The stack is {self.stack.status}; it should be {expected}.")
        self.aws.verify()
        print(f"-> {self._leftovers() if expected == 'DELETE_COMPLETE' else self._traffic()}")

    def _show_event(self, event: StackEvent) -> None:
        progress = PROGRESS_LINE.findall(self.aws.function.log)
        for moment, line in progress[self._progress_shown :]:
            print(f"{moment}    log: {line}")
        self._progress_shown = len(progress)
        print(event, flush=True)

    def _traffic(self) -> str:
        cloud, listener = self.aws.cloud, self.stack.ref("ProductionListener")
        groups = {
            self.stack.attribute(name, "TargetGroupName"): name
            for name in ("BlueTargetGroup", "GreenTargetGroup")
        }
        shares = ", ".join(
            f"{share:.0f}% to {groups[name]}" for name, share in cloud.traffic(listener).items()
        )
        definitions = [cloud.ecs.definition(name).spec for name in sorted(cloud.serving(listener))]
        images = ", ".join(each["containerDefinitions"][0]["image"] for each in definitions)
        return f"Port 443 sends {shares}, where {images or 'nothing'} answers."

    def _leftovers(self) -> str:
        if left := self.aws.cloud.leftovers():
            sys.exit(f"Left behind: {', '.join(left)}")
        return "Nothing is left behind."


def main() -> None:
    started = time.monotonic()
    with LocalAws(package=ROOT / f"dist/cfn-bluegreen-{ARCHITECTURE}.zip") as aws:
        Demo(aws).play()
        calls = len(aws.gateway.journal)
    print(
        f"\n{calls} signed calls to the local AWS in {time.monotonic() - started:.0f} s. No account was used."
    )


if __name__ == "__main__":
    main()
