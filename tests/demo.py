"""Takes the packaged binary through the trial's steps on the local AWS, in real time."""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from localaws.account import PACKAGE, PROVIDER_STACK, LocalAws, unpack
from trial.account import Account
from trial.console import Failure, say
from trial.player import Player
from trial.stand_in import StandIn
from trial.steps import STEPS

OPTIONS: dict[str, Any] = {"provider_parameters": {"TaskRoleArns": "*"}, "page_size": 100}
# The local AWS has nothing to start, so it is looked at this many times as often as a real account.
HASTE = 20


def play(aws: LocalAws, program: Path, haste: float = HASTE) -> None:
    stand_in = StandIn(aws)
    with stand_in:
        account = Account(stand_in.environment())
        player = Player(account, "shop", PROVIDER_STACK, lambda seconds: stand_in.pass_time(seconds / haste))
        for step in STEPS:
            player.play(step, TerminationWaitMinutes="0")
            aws.verify()
        player.show_status(program)

        player.begin(f"{len(STEPS) + 1}. Delete the stack")
        player.visitor.stop()
        player.stack.delete()
        player.await_stack()
    aws.verify()
    if problems := player.faults + player.warnings + aws.cloud.leftovers():
        raise Failure("\n".join(["The demo should end with no warning, and leave nothing:", *problems]))
    say("-> Nothing is left behind.")


def main() -> None:
    say("This runs templates/examples/trial.yaml on a local stand-in for AWS: an ECS service with two target")
    say("groups, blue and green, whose site is requested throughout. Native resources are not shown.")
    started = time.monotonic()
    with (
        LocalAws(package=PACKAGE, **OPTIONS) as aws,
        tempfile.TemporaryDirectory() as folder,
    ):
        try:
            play(aws, unpack(PACKAGE, Path(folder)))
        except Failure as error:
            sys.exit(str(error))
    say(f"\nThat took {time.monotonic() - started:.0f} s, and no account was used.")


if __name__ == "__main__":
    main()
