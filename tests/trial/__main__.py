"""Started by scripts/trial.sh, which has checked the options."""

import argparse
import os
import secrets
import sys
import time
from pathlib import Path

from botocore.exceptions import BotoCoreError, ClientError

from trial.account import Account
from trial.console import Failure
from trial.run import Trial

HOW_TO_LOG_IN = "Give --profile NAME, or export keys with which `aws sts get-caller-identity` works."


def main() -> None:
    parser = argparse.ArgumentParser(prog="trial")
    parser.add_argument("bundle", type=Path)
    for option in ("--region", "--profile", "--clean-up"):
        parser.add_argument(option, default="")
    options = parser.parse_args()
    # With more than 25 characters, CloudFormation could cut it short in the names of the stack's roles.
    name = options.clean_up or f"bluegreen-trial-{secrets.token_hex(4)}"
    try:
        account = open_account(options.region, options.profile)
        trial = Trial(account, name, options.bundle, options.bundle.parent, time.sleep)
        succeeded = trial.clean_up() if options.clean_up else trial.run()
    except Failure as error:
        sys.exit(f"trial: {error}")
    except KeyboardInterrupt:
        sys.exit("\ntrial: Interrupted.")
    sys.exit(0 if succeeded else 1)


def open_account(region: str, profile: str) -> Account:
    try:
        return Account(os.environ, region, profile)
    except (BotoCoreError, ClientError) as error:
        raise Failure(f"The account cannot be reached: {error}\n{HOW_TO_LOG_IN}") from error


if __name__ == "__main__":
    main()
