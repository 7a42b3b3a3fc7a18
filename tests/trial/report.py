"""The trial's report, in Markdown that can be posted as it is."""

import re
from collections import Counter
from dataclasses import dataclass, field

from trial.account import Account
from trial.answers import Answers
from trial.player import ROOT, tally

QUESTIONS_PAGE = ROOT / "docs/testing.md"
QUESTIONS_HEADING = "## To confirm on a real account\n"
ACCOUNT_ID = re.compile(r"(?<!\d)\d{12}(?!\d)")


def open_questions() -> list[str]:
    """The rows of the page's table, and then its assumptions."""
    section = QUESTIONS_PAGE.read_text().partition(QUESTIONS_HEADING)[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (.+) \|$", section, re.MULTILINE)[1:]
    assumptions = re.findall(r"^- (.+(?:\n  .+)*)", section, re.MULTILINE)
    return [" ".join(each.split()) for each in rows + assumptions]


def anonymous(text: str, account: Account) -> str:
    """A denied call's message names the caller, whose ARN often ends in an email address."""
    return ACCOUNT_ID.sub("ACCOUNT", text.replace(account.caller, "CALLER"))


@dataclass
class Report:
    subject: str
    failure: str = ""
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    requests: dict[str, Counter[str]] = field(default_factory=dict)
    status: str = ""
    answers: Answers = field(default_factory=Answers)
    left: list[str] = field(default_factory=list)

    @property
    def has_passed(self) -> bool:
        return not (self.failure or self.faults or self.left)

    def __str__(self) -> str:
        questions = {question: self.answers.to(question) for question in open_questions()}
        sections = {
            "Why it stopped": _verbatim(self.failure),
            "What went wrong": _list(self.faults),
            "Warnings": _list(self.warnings),
            "Left in the account": _list(self.left) or "Nothing.",
            "What the site answered": _list(
                [f"{heading}\n{tally(seen) or 'No requests'}" for heading, seen in self.requests.items()]
            ),
            "The status command": _verbatim(self.status),
            "Observed": _list(
                [f"{question}\n**{answer}**" for question, answer in questions.items() if answer]
            ),
            "Not observed": _list([question for question, answer in questions.items() if not answer]),
        }
        parts = [f"# The trial {'passed' if self.has_passed else 'did not pass'}", self.subject]
        parts += [f"## {title}\n\n{body}" for title, body in sections.items() if body]
        return "\n\n".join(parts) + "\n"


def _list(items: list[str]) -> str:
    return "\n".join("- " + item.replace("\n", "\n  ") for item in items)


def _verbatim(text: str) -> str:
    return f"```text\n{text.rstrip()}\n```" if text else ""
