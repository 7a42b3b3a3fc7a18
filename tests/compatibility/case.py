"""A case is a function that plays one request up to `Play.swap`, and then clears its way or does not."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from compatibility.play import Play
from contract.subject import Subject
from localaws.account import LocalAws
from localaws.stack.template import Json

Script = Callable[[Play], None]


@dataclass(frozen=True)
class Case:
    subject: Subject
    script: Script
    has_deadline: bool
    """The wait runs out, and has to do so when it did for the release."""
    parameters: Json
    """Of the foundation."""

    @property
    def name(self) -> str:
        return f"{self.subject.name}/{self.script.__name__}"

    def run(self, aws: LocalAws, recorded: Json | None = None) -> Json:
        """Gives what a fixture holds."""
        play = Play(aws, self.subject, recorded, **self.parameters)
        self.script(play)
        result: Json = {"HandOver": play.recorded, "Outcome": play.outcome()}
        if self.has_deadline:
            result["GivesUpAfterSeconds"] = play.seconds_of_patience()
        return result


class Cases(list[Case]):
    def of(
        self, *subjects: Subject, has_deadline: bool = False, **parameters: Any
    ) -> Callable[[Script], Script]:
        def add(script: Script) -> Script:
            self.extend(Case(subject, script, has_deadline, parameters) for subject in subjects)
            return script

        return add
