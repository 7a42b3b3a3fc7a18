"""A trial on the local AWS, through boto3, install.sh and the real AWS CLI."""

import hashlib
import io
import os
import shlex
import shutil
import signal
import sys
from contextlib import ExitStack

import pytest

from localaws.account import BOOTSTRAP, ROOT
from localaws.switches import USUAL
from trial.account import Account
from trial.run import INTERRUPTIONS, Trial
from trial.stand_in import StandIn


class Rehearsal:
    """An empty account. `meanwhile` runs in each second that the trial waits."""

    name = "bluegreen-trial-0a1b2c3d"

    def __init__(self, stand_in, bundle):
        self.stand_in, self.aws, self.bundle = stand_in, stand_in.aws, bundle
        self.meanwhile = lambda: None
        self.aws.provider.delete()

    def trial(self, reply="y\n"):
        sys.stdin = io.StringIO(reply)
        account = Account(self.stand_in.environment())
        return Trial(account, self.name, self.bundle, self.bundle.parent, self._sleep)

    def saved(self, extension="md"):
        return (self.bundle.parent / f"{self.name}.{extension}").read_text()

    @property
    def stack(self):
        return next((each for each in self.aws.cloudformation.stacks if each.name == self.name), None)

    def leftovers(self):
        stacks = [each for each in self.aws.cloudformation.stacks if each.name.startswith(self.name)]
        definitions = self.aws.cloud.ecs.families.get(self.name, [])
        return [
            *(each.name for each in stacks if each.status != "DELETE_COMPLETE"),
            *(each.name for each in definitions if each.spec["status"] != "DELETE_IN_PROGRESS"),
            *self.stand_in.s3.buckets,
            *self.aws.cloud.leftovers(),
        ]

    def _sleep(self, seconds):
        self.stand_in.pass_time(seconds)
        self.meanwhile()


@pytest.fixture
def bundle(tmp_path):
    """Its zips are empty, since the local AWS runs the development build whatever they hold."""
    folder = tmp_path / "bundle"
    for each in ("templates", "lambda", "bin/x86_64"):
        (folder / each).mkdir(parents=True)
    for file in ("install.sh", "VERSION", "templates/provider.yaml"):
        shutil.copy(ROOT / file, folder / file)
    (folder / "bin/x86_64/cfn-bluegreen").symlink_to(BOOTSTRAP)
    zips = [f"lambda/cfn-bluegreen-{each}.zip" for each in ("x86_64", "function")]
    for file in zips:
        (folder / file).touch()
    (folder / "SHA256SUMS").write_text("".join(f"{hashlib.sha256().hexdigest()}  {file}\n" for file in zips))
    return folder


@pytest.fixture
def rehearse(make_aws, bundle, monkeypatch):
    """Afterwards it puts back the standard input and the signal handlers, which a trial takes over."""
    cli = bundle / "bin/aws"
    cli.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m awscli "$@"\n')
    cli.chmod(0o755)
    monkeypatch.setenv("PATH", f"{cli.parent}:{os.environ['PATH']}")
    monkeypatch.setattr(sys, "stdin", sys.stdin)
    with ExitStack() as cleanup:
        for each in INTERRUPTIONS:
            cleanup.callback(signal.signal, each, signal.getsignal(each))

        def start(switches=USUAL, **options):
            stand_in = cleanup.enter_context(StandIn(make_aws(switches, page_size=25, **options)))
            for name, value in stand_in.environment().items():
                monkeypatch.setenv(name, value)
            return Rehearsal(stand_in, bundle)

        yield start
