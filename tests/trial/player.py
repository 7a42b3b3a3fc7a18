"""Plays the steps on templates/examples/trial.yaml, and checks each against the account and the site."""

import subprocess
import textwrap
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from trial.account import Account
from trial.commentary import Commentary
from trial.console import Failure, say, show
from trial.service import ENDED, NAME, Service
from trial.stack import Stack
from trial.steps import CREATE, SERVER_HEADERS, STEPS, Step
from trial.visitor import Visitor

ROOT = Path(__file__).resolve().parents[2]
TEMPLATE = ROOT / "templates/examples/trial.yaml"
# Longer than CloudFormation waits for a custom resource, so that its own reason is the one that is shown.
MINUTES_FOR_A_STACK = 75
MINUTES_FOR_A_DEPLOYMENT = 20
SECONDS_TO_SETTLE = 300


class Player:
    def __init__(self, account: Account, name: str, provider: str, sleep: Callable[[float], object]) -> None:
        self.account = account
        self.stack = Stack(account, name)
        self.provider = Stack(account, provider)
        self.service = Service(account, self.stack)
        self.visitor = Visitor(account, sleep)
        self.commentary = Commentary(account, provider)
        self.requests: dict[str, Counter[str]] = {}
        """What the site answered under each heading."""
        self.faults: list[str] = []
        """What went wrong without keeping the next step from being played."""
        self.warnings: list[str] = []
        """The provider's."""
        self._server = ""

    def begin(self, heading: str) -> None:
        say(f"\n{heading}")
        self.visitor.answers = self.requests[heading] = Counter()

    def play(self, step: Step, **first_parameters: str) -> None:
        """`first_parameters` go to the step that creates the stack."""
        self.begin(f"{STEPS.index(step) + 1}. {step.title}")
        if step is CREATE:
            self._create(step, first_parameters)
        elif step.parameters:
            self.commentary.new_log_lines()  # What reached the log late belongs to the step before.
            self.stack.update(step.parameters)
            self._follow(step)
        else:
            self._release_as_a_pipeline(step.state.image)
        self._check(step)

    def show_status(self, program: Path) -> str:
        """Runs the `status` command, and gives what it printed."""
        command = ["cfn-bluegreen", "status", "--cluster", self.stack.name, "--service", NAME]
        say(f"\n$ {' '.join(command)}")
        result = subprocess.run(
            command,
            executable=program,
            env=self.account.environment(),
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode:
            raise Failure(f"status should find nothing wrong, but says:\n{result.stdout}{result.stderr}")
        say(textwrap.indent(result.stdout.rstrip(), "   "))
        return result.stdout

    def await_stack(self) -> str:
        """Gives the status in which the stack's operation ends."""

        def has_ended() -> str:
            self.commentary.show_progress()
            return self.stack.look(self.commentary.show_event)

        self.visitor.wait_for(f"the stack {self.stack.name}", has_ended, MINUTES_FOR_A_STACK)
        return str(self.stack.descriptions[-1]["StackStatus"])

    def await_no_deployment(self) -> None:
        self.visitor.wait_for("the last deployment to end", self.service.is_idle, MINUTES_FOR_A_DEPLOYMENT)

    def _create(self, step: Step, more: dict[str, str]) -> None:
        token = self.provider.output("ServiceToken")
        self.stack.create(TEMPLATE, {"ServiceToken": token, **step.parameters, **more})
        self._follow(step)
        dns_name, server = self.stack.output("DnsName"), SERVER_HEADERS[step.state.image]
        self.visitor.start(dns_name)
        if not self.visitor.sees(lambda: self.visitor.gets_only(server), SECONDS_TO_SETTLE):
            raise Failure(
                f"The service is healthy, but http://{dns_name}/ does not steadily answer as {server}: "
                f"{tally(self.visitor.answers)}. Does a firewall or a proxy stand in the way?"
            )
        self.visitor.answers.clear()  # A new load balancer's name takes a while to resolve.

    def _follow(self, step: Step) -> None:
        status = self.await_stack()
        if status != step.status:
            raise Failure(f"The stack should be {step.status}, but is {status}.{self.stack.failures}")
        if "ROLLBACK" in status and "exit code" not in self.stack.failures:
            self.faults.append(f"The failure does not name the task's exit code: {self.stack.failures}")
        warning = self.stack.output("Warnings")
        if warning and warning not in self.warnings:
            show("Warnings", warning)
            self.warnings.append(warning)

    def _release_as_a_pipeline(self, image: str) -> None:
        self.await_no_deployment()
        deployment_id = self.service.deploy(self.service.register(image))
        show("The pipeline", f"started deployment {deployment_id}")

        def has_ended() -> bool:
            return self.service.deployment(deployment_id)["status"] in ENDED

        self.visitor.wait_for(f"deployment {deployment_id}", has_ended, MINUTES_FOR_A_DEPLOYMENT)
        deployment = self.service.deployment(deployment_id)
        if deployment["status"] != "Succeeded":
            raise Failure(f"The pipeline's deployment did not succeed: {deployment.get('errorInformation')}")

    def _check(self, step: Step) -> None:
        """New tasks take a while to run, and a load balancer to follow its listener."""
        earlier, self._server = self._server, SERVER_HEADERS[step.state.image]

        def has_settled() -> bool:
            return self.visitor.gets_only(self._server) and self.service.state() == step.state

        if not self.visitor.sees(has_settled, SECONDS_TO_SETTLE):
            raise Failure(
                f"Expected: {step.state}, and {self._server} answers.\n"
                f"Found: {self.service.state()}, and the site gave {tally(self.visitor.answers)}."
            )
        say(f"-> {step.state}. {self.judge_requests(earlier)}")

    def judge_requests(self, earlier_server: str = "") -> str:
        """An error, or an answer from an older release, is a fault."""
        answers, expected = self.visitor.answers, (earlier_server, self._server)
        wrong = Counter({answer: count for answer, count in answers.items() if answer not in expected})
        if not wrong:
            return "No request failed."
        verdict = f"{wrong.total()} of {answers.total()} requests went wrong: {tally(wrong)}."
        self.faults.append(verdict)
        return verdict


def tally(answers: Counter[str]) -> str:
    return ", ".join(f"{answer} ({count})" for answer, count in answers.items())
