"""templates/examples/terraform, applied by real OpenTofu."""

import json

import pytest

from e2e.opentofu import OpenTofu
from e2e.registration_site import A, B, C, Group, deregistered
from localaws.account import EXAMPLES


@pytest.mark.terraform
def test_the_target_is_never_deregistered_while_its_id_is_unchanged(make_aws, tmp_path):
    aws = make_aws(real_clock=True)  # OpenTofu signs with the real time.
    group = Group(aws)
    variables = {"function_name": aws.function.name, "target_group_arn": group.arn}
    tofu = OpenTofu(aws, EXAMPLES / "terraform", tmp_path, variables)

    tofu.apply(instance_id=A)
    assert group.targets == {A}
    assert json.loads(tofu.run("output", "-json", "attributes"))["TargetGroupArn"] == group.arn

    printed = tofu.apply(revision="2")
    assert "registration will be updated in-place" in printed and "known after apply" in printed
    assert len(aws.function.invocations) == 1 and not deregistered(aws)

    tofu.apply(instance_id=B)
    assert (group.healthy, deregistered(aws)) == ({B}, [A])

    aws.gateway.inject("deny", "RegisterTargets")
    assert "AccessDenied" in tofu.apply(instance_id=C, succeeds=False)
    assert group.targets == {B}

    tofu.run("destroy", "-auto-approve")
    assert C in aws.function.invocations[-1].payload.decode(), "the failed update was saved to state"
    assert (group.targets, group.tags) == (set(), {})
