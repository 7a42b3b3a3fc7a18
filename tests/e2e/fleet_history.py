"""What can happen to a stack of several services on EC2, and what must be true after each step."""

import itertools
import math
import random
from collections.abc import Callable

from e2e.fleet import TASKS_OF_A_SERVICE, Fleet, path_condition
from e2e.lagging_reads import let_lags_pass
from e2e.routed_service import edited, forward, login
from localaws.account import LocalAws
from localaws.stack.template import Json

PAIR = ("BlueTargetGroup", "GreenTargetGroup")
MEMORY_FOR_TASKS = 1800
"""MiB, of one instance."""
COMPLETE = "UPDATE_COMPLETE"
ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


class FleetHistory:
    def __init__(self, aws: LocalAws, chance: random.Random) -> None:
        self.aws = aws
        self.chance = chance
        self._numbers = itertools.count(2)
        names = chance.choice(["AB", "AB", "ABC"])
        tasks = TASKS_OF_A_SERVICE * len(names)
        per_instance = chance.choice([1, 1, 2, 3, 4])
        size = math.ceil(tasks / per_instance) + chance.choice([0, 0, 1, 2])
        headroom = chance.choice([3, tasks, tasks])
        self.log = [f"create {names}, {per_instance} tasks an instance, on {size} of {size + headroom}"]
        self.fleet = Fleet(aws, names, size, headroom, TaskMemory=MEMORY_FOR_TASKS // per_instance)
        self.stack = self.fleet.stack
        self.images = self.fleet.images("web:1")
        """What clients should be getting."""
        self._ending = COMPLETE

    def play(self, step: Callable[["FleetHistory"], None]) -> None:
        self.log.append(step.__name__.replace("_", " "))
        let_lags_pass(self.aws)
        step(self)
        self.aws.settle()
        self.aws.cloud.settle(self.aws.clock.advance)
        assert not self.aws.cloud.breaches
        for name in self.fleet.names:
            assert self.fleet.serving(name) == {self.images[f"{name}Image"]}, name
            declared = self.stack.template["Resources"][f"{name}Rule"]["Properties"]["Actions"]
            found = self.aws.cloud.elbv2.route(self.stack.ref(f"{name}Rule")).actions
            assert _login_secrets(found) == _login_secrets(declared), name
        self.fleet.assert_given_back()

    def release(self) -> None:
        self._update(self.stack.template, self._new_images(), COMPLETE)

    def rule_edit(self) -> None:
        self._update(self._rule_edit(), {}, COMPLETE)

    def release_with_a_rule_edit(self) -> None:
        self._update(self._rule_edit(), self._new_images(), COMPLETE)

    def crashing_release(self) -> None:
        images = self._new_images()
        crashing = self.chance.choice(sorted(images))
        self.log[-1] += f"; {crashing} crashes"
        self.aws.cloud.ecs.crash_image(images[crashing])
        self._update(self._rule_edit(), images, ROLLED_BACK)

    def rolled_back_release(self) -> None:
        self._update(
            self.fleet.fail_after_the_deployments(self._rule_edit()), self._new_images(), ROLLED_BACK
        )

    def cancelled_release(self) -> None:
        seconds = self.chance.choice([5, 20, 40, 120, 330, 400])
        self.log[-1] += f" after {seconds} s"
        timer = self.aws.clock.after(seconds, self._cancel)
        self._update(self._rule_edit(), self._new_images(), COMPLETE)
        timer.cancel()

    def _cancel(self) -> None:
        if self.stack.is_going_forward:
            self._ending = ROLLED_BACK
            self.stack.cancel()

    def _update(self, template: Json, images: Json, ending: str) -> None:
        self._ending = ending
        assert self.stack.update(template, **images).status == self._ending, self.stack
        if self._ending == COMPLETE:
            self.images |= images

    def _new_images(self) -> Json:
        names = [name for name in self.fleet.names if self.chance.random() < 0.8] or [self.fleet.names[0]]
        self.log[-1] += f"; new images for {''.join(names)}"
        return {f"{name}Image": f"web:{next(self._numbers)}" for name in names}

    def _rule_edit(self) -> Json:
        name, number = self.chance.choice(self.fleet.names), next(self._numbers)
        action = forward(name + self.chance.choice(PAIR))
        changes: dict[str, Json] = {
            "a login": {"Actions": [login(f"secret-{number}"), action]},
            "no login": {"Actions": [action], "Tags": [{"Key": "edit", "Value": number}]},
            "another path": path_condition(f"/{number}/*"),
        }
        change = self.chance.choice(["a login", *changes])
        self.log[-1] += f"; {change} for {name}"
        return edited(self.stack.template, **{f"{name}Rule": changes[change]})


def _login_secrets(actions: list[Json]) -> list[str]:
    return [each["AuthenticateOidcConfig"]["ClientSecret"] for each in actions if each["Type"] != "forward"]


STEPS = (
    FleetHistory.release,
    FleetHistory.rule_edit,
    FleetHistory.release_with_a_rule_edit,
    FleetHistory.crashing_release,
    FleetHistory.rolled_back_release,
    FleetHistory.cancelled_release,
    FleetHistory.cancelled_release,
)
