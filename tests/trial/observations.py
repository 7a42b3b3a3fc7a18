"""What the steps show of AWS in passing. Nothing here writes."""

from trial.answers import Answers, Topic
from trial.player import Player
from trial.steps import BAD_RELEASE, CREATE, RELEASE, Step

LOGGED_WAITS = {
    "A new role": "Waiting for IAM to propagate",
    "A new listener": "Waiting for a new listener or rule to show",
}


class Observations:
    def __init__(self, player: Player, answers: Answers) -> None:
        self._account, self._stack, self._service = player.account, player.stack, player.service
        self._answers = answers
        self._was_created = False
        self._test_listener_named_both = False

    def after(self, step: Step) -> None:
        if step is CREATE:
            self._after_create()
        elif step is RELEASE:
            self._after_release()
        elif step is BAD_RELEASE:
            self._after_rollback()
            self._answers.note(Topic.ROLE, "Yes, for the calls that the steps needed.")

    def after_failed(self, step: Step) -> None:
        if step is not RELEASE or not self._test_listener_named_both:
            return
        for error in self._service.deployment_errors():
            if error.get("code") == "ELASTIC_LOAD_BALANCING_INVALID":
                self._answers.note(Topic.BOTH_GROUPS, f"CodeDeploy refused the listeners: {error['message']}")

    def in_log(self, log: str, architecture: str) -> None:
        if "Custom::BlueGreenListener succeeded" in log:
            self._answers.note(Topic.LOADS, f"It does on {architecture}.")
        if self._was_created:
            for subject, words in LOGGED_WAITS.items():
                self._answers.note_whether(Topic.LAG, f"{subject} made the provider wait", words in log)

    def _after_create(self) -> None:
        self._was_created = True
        self._test_listener_named_both = len(self._service.weights("TestListener")) == 2
        task_sets = self._service.describe().get("taskSets")
        self._answers.note_whether(Topic.TASK_SETS, "Task sets when new", task_sets)

    def _after_release(self) -> None:
        answers, service, primary = self._answers, self._service.describe(), self._service.primary()
        answers.note_whether(Topic.SHIFT, "It stays at weight 0", "blue" in self._service.weights())
        if self._test_listener_named_both:
            answers.note(Topic.BOTH_GROUPS, "It may.")
        answers.note_whether(Topic.TASK_SETS, "Once deployed", service.get("taskSets"))
        follows = service.get("taskDefinition") == primary["taskDefinition"]
        answers.note_whether(Topic.TASK_SETS, "Its task definition follows", follows)
        tasks = self._account.ecs.list_tasks(cluster=self._stack.name, startedBy=primary["id"])["taskArns"]
        answers.note_whether(Topic.STARTED_BY, "The task set's id finds its tasks", tasks)

    def _after_rollback(self) -> None:
        """The time is compared with the first look that shows the rollback."""
        forward = None
        for look in self._stack.descriptions:
            status = look["StackStatus"]
            if status == "UPDATE_IN_PROGRESS":
                forward = look
            elif forward and "ROLLBACK" in status:
                has_changed = look["LastUpdatedTime"] != forward["LastUpdatedTime"]
                self._answers.note_whether(Topic.LAST_UPDATED, f"By {status}, the time changed", has_changed)
                return
