"""Writes the fixtures from a build of the release, commit 1c5583f. From the root, with tests/ on the path:

    BLUEGREEN_BOOTSTRAP=path/to/its/build/dev/bootstrap python -m compatibility.capture

Run it after adding a case, or after a change to the local AWS that alters what the release does there.
"""

import os
import sys
from collections import defaultdict

from compatibility import recordings
from compatibility.case import Case
from compatibility.cases import CASES
from compatibility.histories import HISTORIES, History
from compatibility.stage import PROVIDER_PARAMETERS, SWITCHES
from localaws.account import LocalAws
from localaws.stack.template import Json

RELEASED_VERSION = 1


def record(story: Case | History) -> Json:
    print(story.name)
    with LocalAws(SWITCHES, provider_parameters=PROVIDER_PARAMETERS) as aws:
        recorded = story.run(aws)
        aws.verify()
    return recorded


def main() -> None:
    if "BLUEGREEN_BOOTSTRAP" not in os.environ:
        sys.exit(
            "Set BLUEGREEN_BOOTSTRAP to a build of the release: fixtures of today's build prove nothing."
        )
    by_type: dict[str, Json] = defaultdict(dict)
    for case in CASES:
        recorded = record(case)
        if recorded["HandOver"]["Version"] != RELEASED_VERSION:
            sys.exit("BLUEGREEN_BOOTSTRAP is not the release: its hand-overs have another version.")
        by_type[case.subject.name][case.script.__name__] = recorded
    stored = {history.name: record(history) for history in HISTORIES}

    recordings.write(recordings.STORED, stored)
    for type_name, recorded in by_type.items():
        recordings.write(recordings.hand_overs_file(type_name), recorded)


if __name__ == "__main__":
    main()
