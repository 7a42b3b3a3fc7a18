"""A trial from the question to the report."""

import os
import signal
import subprocess
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from botocore.exceptions import BotoCoreError, ClientError

from trial.account import Account
from trial.clean_up import CleanUp
from trial.commentary import read_log
from trial.console import Failure, say
from trial.experiments import Experiments
from trial.observations import Observations
from trial.player import Player
from trial.report import Report, anonymous
from trial.steps import STEPS, Step

EXPLAINED = (Failure, BotoCoreError, ClientError)
INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PLAN = """\
It will create, and at the end delete:
  - the S3 bucket {name}, for the provider's two zips
  - the stack {name}-provider: a Lambda function with its layer, log group and IAM role
  - the stack {name}: a VPC, a load balancer that is open to the internet on port 80,
    an ECS cluster with up to 6 small Fargate tasks, their task definitions, a CodeDeploy application and
    two IAM roles
It changes nothing that exists. AWS adds its free service-linked roles for ECS and load balancing if the
account has none, and those stay.

Expect about an hour, and under 0.50 US dollars. Ctrl-C stops it and cleans up."""


class Trial:
    """`bundle` is a release bundle with one architecture. The report and the log go in `folder`."""

    def __init__(
        self, account: Account, name: str, bundle: Path, folder: Path, sleep: Callable[[float], object]
    ) -> None:
        self._account, self._name, self._bundle, self._folder = account, name, bundle, folder
        (self._program,) = bundle.glob("bin/*/cfn-bluegreen")
        self._architecture = self._program.parent.name
        self._player = Player(account, name, f"{name}-provider", sleep)
        self._clean_up = CleanUp(self._player)
        version = (bundle / "VERSION").read_text().strip()
        self._report = Report(
            f"cfn-bluegreen {version} for {self._architecture}, run against {account.place}.",
            warnings=self._player.warnings,
            faults=self._player.faults,
            requests=self._player.requests,
            left=self._clean_up.left,
        )
        self._observations = Observations(self._player, self._report.answers)

    def run(self) -> bool:
        """Says whether it passed."""
        self._ask(PLAN.format(name=self._name))
        say(f"\nIf this process is lost, clean up with:\n  {self._clean_up_command}")
        _on_interruption(self._interrupt)
        try:
            self._play()
        except KeyboardInterrupt:
            self._report.failure = "It was interrupted."
        except EXPLAINED as error:
            self._report.failure = str(error)
        except Exception:
            self._report.failure = f"The trial itself has a fault:\n{traceback.format_exc()}"
        finally:
            _on_interruption(self._ask_for_patience)
            if self._report.failure:
                say(f"\nThe trial stops. {self._report.failure}")
            say("\nClean up. That can take ten minutes or more")
            self._clean_up.run(before_the_provider_goes=self._save_log)
        self._publish()
        return self._report.has_passed

    def clean_up(self) -> bool:
        """For a trial that could not do so itself. Says whether all is gone."""
        self._ask(f"It will delete what is left of the stacks, task definitions and bucket of {self._name}.")
        self._clean_up.run()
        region = self._account.region
        say("Something is left." if self._clean_up.left else f"Nothing is left in {region}.")
        if not self._clean_up.has_found_a_stack and not self._clean_up.left:
            say(f"It had no stack in {region}. If it ran elsewhere, run this again with that --region.")
        return not self._clean_up.left

    @property
    def _clean_up_command(self) -> str:
        profile = f" --profile {self._account.profile}" if self._account.profile else ""
        return f"./build.sh trial --clean-up {self._name} --region {self._account.region}{profile}"

    def _ask(self, plan: str) -> None:
        say(f"Account  {self._account.id}\nAs       {self._account.caller}\nAt       {self._account.place}")
        say(f"\n{plan}\n")
        with suppress(EOFError):
            if input("Go ahead? [y/N] ").strip().lower() in ("y", "yes"):
                return
        raise Failure("Nothing was changed.")

    def _play(self) -> None:
        self._install_provider()
        for step in STEPS:
            try:
                self._player.play(step)
            except Failure:
                self._observe(self._observations.after_failed, step)
                raise
            self._observe(self._observations.after, step)
        self._report.status = self._player.show_status(self._program)
        self._player.begin("Experiments, for the questions that the steps leave open")
        Experiments(self._player, self._report.answers).run()
        say(f"-> {self._player.judge_requests()}")

    def _observe(self, look: Callable[[Step], None], step: Step) -> None:
        """A look that fails costs an answer, and not the trial."""
        try:
            look(step)
        except (ClientError, KeyError) as error:
            self._report.warnings.append(f'Not all was observed of "{step.title}": {error!r}')

    def _install_provider(self) -> None:
        say("\nInstall the provider")
        region = self._account.region
        # S3 refuses the name of its first region as a location.
        location = (
            {} if region == "us-east-1" else {"CreateBucketConfiguration": {"LocationConstraint": region}}
        )
        self._account.s3.create_bucket(Bucket=self._name, **location)
        roles = self._account.role_arn(f"{self._name}-*")
        options = [
            "--bucket",
            self._name,
            "--stack",
            self._player.provider.name,
            "--arch",
            self._architecture,
        ]
        command = [
            str(self._bundle / "install.sh"),
            *options,
            f"TaskRoleArns={roles}",
            f"PassRoleArns={roles}",
        ]
        with subprocess.Popen(
            command,
            env=self._account.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as installer:
            try:
                output, _ = installer.communicate()
            except KeyboardInterrupt:
                # The AWS CLI that it runs must not go on creating things behind the cleanup.
                os.killpg(installer.pid, signal.SIGKILL)
                raise
        if installer.returncode:
            raise Failure(f"The provider could not be installed:\n{output}")
        say(f"-> The stack {self._player.provider.name} is ready.")

    def _save_log(self) -> None:
        """The log group goes with the provider's stack."""
        try:
            entries = read_log(self._account, self._player.provider.name)
            log = "".join(each["message"].rstrip() + "\n" for each in entries)
            self._observations.in_log(log, self._architecture)
            self._write("log", log)
        except self._account.logs.exceptions.ResourceNotFoundException:
            return  # The install did not get so far.
        except (*EXPLAINED, OSError) as error:
            self._report.warnings.append(f"The provider's log was not saved: {error}")

    def _publish(self) -> None:
        say(f"\n{anonymous(str(self._report), self._account)}")
        self._write("md", str(self._report))
        files = " and ".join(sorted(map(str, self._folder.glob(f"{self._name}.*"))))
        say(f"Saved without account ids: {files}")
        if self._report.left:
            say(f"\nWHAT IS LEFT MAY COST MONEY. Mend the cause, then run:\n  {self._clean_up_command}")

    def _write(self, extension: str, text: str) -> None:
        (self._folder / f"{self._name}.{extension}").write_text(anonymous(text, self._account))

    def _interrupt(self, *_: object) -> None:
        _on_interruption(self._ask_for_patience)
        raise KeyboardInterrupt

    def _ask_for_patience(self, *_: object) -> None:
        """It writes to the descriptor, since a signal may arrive in the middle of a print()."""
        advice = f"\nStill cleaning up. To leave, press Ctrl-\\ and later run:\n  {self._clean_up_command}\n"
        with suppress(OSError):
            os.write(2, advice.encode())


def _on_interruption(handler: Callable[..., None]) -> None:
    for each in INTERRUPTIONS:
        signal.signal(each, handler)
