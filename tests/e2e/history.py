"""What can happen to the example stack, one step at a time, and what must be true after each step."""

import itertools
import random
from collections.abc import Callable
from typing import Any

from e2e.lagging_reads import let_lags_pass
from e2e.routed_service import ACTIONS, CANARY, edited, forward, login, ref, start_release
from localaws.account import RELEASED_EXAMPLES, LocalAws
from localaws.stack.template import Json, load_template

LISTENERS = ("ProductionListener", "TestListener")
PAIR = ("BlueTargetGroup", "GreenTargetGroup")
ALL_AT_ONCE = "CodeDeployDefault.ECSAllAtOnce"
ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


class History:
    deployer = "Deployment"
    """The logical id of the resource that deploys."""

    def __init__(self, aws: LocalAws, chance: random.Random) -> None:
        self.aws = aws
        self.chance = chance
        self.log: list[str] = []
        self._numbers = itertools.count(2)
        self.image = "web:1"
        """What clients should be getting."""
        self.stack = aws.create_stack(
            self.first_template(), Image=self.image, TerminationWaitMinutes=chance.choice([0, 5])
        )
        assert self.stack.status == "CREATE_COMPLETE", self.stack

    def first_template(self) -> Json:
        return load_template(RELEASED_EXAMPLES / "fargate.yaml")

    def play(self, step: Callable[[Any], None]) -> None:
        self.log.append(step.__name__.replace("_", " "))
        let_lags_pass(self.aws)
        step(self)
        self.aws.settle()
        self.aws.cloud.settle()
        self.check()

    def check(self) -> None:
        assert not self.aws.cloud.breaches
        for name in (*LISTENERS, *self._rules()):
            assert self._images_behind(name) == {self.image}, name

    def stack_deployment(self) -> None:
        self.image = self._new_image()
        self._update(self.stack.template, Image=self.image)

    def failed_stack_deployment(self) -> None:
        self._update(self._any_edit(), ROLLED_BACK, Image=self._broken_image())

    def pipeline_deployment(self) -> None:
        self.image = self._new_image()
        self._start_pipeline(self.image, ALL_AT_ONCE)

    def failed_pipeline_deployment(self) -> None:
        self._start_pipeline(self._broken_image(), self.chance.choice([ALL_AT_ONCE, CANARY]))
        self._let_deployments_end()

    def listener_edit(self) -> None:
        self._update(self._listener_edit())

    def rule_edit(self) -> None:
        self._update(self._rule_edit())

    def new_rule(self) -> None:
        self._update(self._new_rule())

    def rolled_back_edit(self) -> None:
        self.aws.cloudformation.fail_after(self.deployer)
        self._update(self._any_edit(), ROLLED_BACK)

    def rolled_back_deployment(self) -> None:
        self.aws.cloudformation.fail_after(self.deployer)
        self._update(self._any_edit(), ROLLED_BACK, Image=self._new_image())

    def edit_during_a_canary(self) -> None:
        self.image = self._new_image()
        self._start_pipeline(self.image, CANARY)
        self._update(self._any_edit())
        self._let_deployments_end()

    def edit_during_a_canary_that_is_stopped(self) -> None:
        stop = {"deploymentId": self._start_pipeline(self._new_image(), CANARY), "autoRollbackEnabled": True}
        self.aws.clock.after(20, lambda: self.aws.cloud.call("codedeploy", "StopDeployment", **stop))
        self._update(self._any_edit())
        self.aws.clock.advance(20)
        self._let_deployments_end()

    def _update(self, template: Json, ending: str = "UPDATE_COMPLETE", **parameters: str) -> None:
        assert self.stack.update(template, **parameters).status == ending, self.stack
        assert not self.stack.abandoned

    def _start_pipeline(self, image: str, config: str) -> str:
        self._let_deployments_end()
        application, group = self.stack.ref("Application"), self.stack.ref("DeploymentGroup")
        deployment = start_release(self.aws, application, group, image, deploymentConfigName=config)
        if image not in self.aws.cloud.ecs.scheduler.image_faults:
            self.aws.cloud.settle()
            let_lags_pass(self.aws)
            return deployment
        # Tasks that keep crashing never settle, and CodeDeploy gives up on them only after an hour.
        for _ in range(5):
            self.aws.cloud.tick()
        self.aws.clock.advance(3601)
        return deployment

    def _let_deployments_end(self) -> None:
        self.aws.cloud.settle(self.aws.clock.advance)

    def _new_image(self) -> str:
        return f"web:{next(self._numbers)}"

    def _broken_image(self) -> str:
        image = self._new_image()
        self.aws.cloud.ecs.crash_image(image)
        return image

    def _any_edit(self) -> Json:
        return self.chance.choice([self._listener_edit, self._rule_edit, self._new_rule])()

    def _listener_edit(self) -> Json:
        certificate = f"arn:aws:acm:us-east-1:111122223333:certificate/{next(self._numbers)}"
        changes = [{"Certificates": [{"CertificateArn": certificate}]}, *self._changes_for("Listener")]
        return self._edit(self.chance.choice(LISTENERS), self.chance.choice(changes))

    def _rule_edit(self) -> Json:
        if not self._rules():
            return self._new_rule()
        name = self.chance.choice(self._rules())
        changes = [{"Priority": next(self._numbers)}, self._conditions(), *self._changes_for("Rule"), None]
        if change := self.chance.choice(changes):
            return self._edit(name, change)
        self.log[-1] += f": {name} removed"
        template = self.stack.template
        del template["Resources"][name]
        return template

    def _new_rule(self) -> Json:
        template, priority = self.stack.template, next(self._numbers)
        listener = self.chance.choice(LISTENERS)
        like = template["Resources"][listener]["Properties"]
        template["Resources"][f"Rule{priority}"] = {
            "Type": "Custom::BlueGreenListenerRule",
            "Properties": {
                **{name: like[name] for name in ("ServiceToken", "TargetGroupArns", "ECSService")},
                **self._conditions(),
                "ListenerArn": ref(listener),
                "Priority": priority,
                "Actions": [forward(self.chance.choice(PAIR))],
            },
        }
        # Before or after a deployment in the same update, when resources go one at a time.
        if self.chance.random() < 0.5:
            template["Resources"][self.deployer] = template["Resources"].pop(self.deployer)
        self.log[-1] += f": Rule{priority} on {listener}"
        return template

    def _changes_for(self, kind: str) -> list[Json]:
        number, action = next(self._numbers), forward(self.chance.choice(PAIR))
        tags = {"Tags": [{"Key": "edit", "Value": number}]}
        return [tags, {ACTIONS[kind]: [login(f"secret-{number}"), action]}, {ACTIONS[kind]: [action], **tags}]

    def _conditions(self) -> Json:
        return {"Conditions": [{"Field": "path-pattern", "Values": [f"/{next(self._numbers)}/*"]}]}

    def _edit(self, name: str, change: Json) -> Json:
        self.log[-1] += f": {' and '.join(change)} of {name}"
        return edited(self.stack.template, **{name: change})

    def _rules(self) -> list[str]:
        return sorted(name for name in self.stack.resources if name.startswith("Rule"))

    def _images_behind(self, name: str) -> set[str]:
        cloud = self.aws.cloud
        described = (
            cloud.call("ecs", "DescribeTaskDefinition", taskDefinition=revision)["taskDefinition"]
            for revision in cloud.serving(self.stack.ref(name))
        )
        return {definition["containerDefinitions"][0]["image"] for definition in described}


STEPS = (
    History.stack_deployment,
    History.failed_stack_deployment,
    History.pipeline_deployment,
    History.failed_pipeline_deployment,
    History.listener_edit,
    History.rule_edit,
    History.new_rule,
    History.rolled_back_edit,
    History.rolled_back_deployment,
    History.edit_during_a_canary,
    History.edit_during_a_canary_that_is_stopped,
)
