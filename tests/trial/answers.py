"""What the trial finds out about the open questions of docs/testing.md."""

from enum import Enum


class Topic(Enum):
    """Words that only one question on the page has."""

    SHIFT = "leave the old group in the action"
    GROUP_WRITE = "writes of a deployment group"
    IDLE_TEST_LISTENER = "test listener point at the idle group"
    BOTH_GROUPS = "action name both groups"
    TERMINATION_FLAG = "`instanceTerminationWaitTimeStarted`"
    BUSY = "the busy error"
    ROLLBACK = "rollback appear at once"
    TASK_SETS = "report task sets"
    UPDATE_SERVICE = "`enableExecuteCommand`"
    LAG = "listeners and rules lag"
    LAST_UPDATED = "change when its rollback begins"
    ROLLBACK_DISABLED = "With rollback disabled"
    LOADS = "The binary loads"
    REVISION_BY_HASH = "`GetApplicationRevision`"
    STARTED_BY = "`startedBy`"
    ROLE = "the provider's role is enough"


class Answers:
    def __init__(self) -> None:
        self._sentences: dict[Topic, list[str]] = {}

    def note(self, topic: Topic, sentence: str) -> None:
        self._sentences.setdefault(topic, []).append(sentence)

    def note_whether(self, topic: Topic, claim: str, holds: object) -> None:
        self.note(topic, f"{claim}: {'yes' if holds else 'no'}.")

    def to(self, question: str) -> str:
        """Empty if nothing was seen of it."""
        return " ".join(" ".join(each) for topic, each in self._sentences.items() if topic.value in question)
