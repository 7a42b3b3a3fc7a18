"""Behaviours of AWS that public sources leave open. The product has to work with either answer."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Switches:
    # A shift leaves the old group in the action at weight 0, rather than dropping it.
    weighted_after_shift: bool = True
    # Which writes of a group's loadBalancerInfo set the production routes to live 100, idle 0. The one on
    # record is a create with a linear configuration. It left the test listener alone.
    group_write_rewrites: Literal["always", "on_create", "on_gradual_create"] = "always"
    # What an update of the pair does about the weight-0 entry of the group that leaves it.
    departed_group: Literal["kept", "dropped", "refused"] = "kept"
    # A deployment accepts a test listener on the idle group, as in one record and against the guide.
    test_listener_may_be_idle: bool = True
    # A deployment accepts a test listener whose action names both groups.
    test_listener_may_name_both: bool = True
    # instanceTerminationWaitTimeStarted turns true when the wait begins. No record of ECS shows that it does.
    termination_flag_turns_true: bool = False
    # The "already has an active Deployment" error puts "(id=...)" after the group's name.
    busy_error_has_group_id: bool = False
    # How many ListDeployments calls or polls miss a new deployment.
    deployment_listing_lag: int = 0
    # When the rollback deployment appears. With "never", traffic goes back without one.
    rollback_appears: Literal["at_once", "late", "never"] = "at_once"
    # A deployment with no rollback yet has an empty rollbackInfo, as in the API reference's sample.
    empty_rollback_info: bool = False
    # A service's own taskDefinition follows its PRIMARY task set.
    service_follows_primary: bool = True
    # A service that once had the ECS controller reports deployments in place of taskSets.
    task_sets_reported: Literal["always", "once_deployed", "never"] = "always"
    # UpdateService takes these under CodeDeploy. Tools send them, but the guide lists them as rolling only.
    execute_command_is_updatable: bool = True
    rebalancing_is_updatable: bool = True
    # Under ECS's own blue/green a new service starts in the alternate group, as reported. The guide differs.
    first_revision_in_alternate_group: bool = True
    # DescribeServices has currentServiceDeployment. The recorded replies have only currentServiceRevisions.
    current_deployment_reported: bool = False
    # How many DescribeTargetGroups calls or polls still show a group's earlier LoadBalancerArns.
    load_balancer_arns_lag: int = 0
    # For how many seconds the provider's calls that name a new listener or rule do not find it.
    new_route_lag_seconds: int = 2
    # How many of the provider's calls CodeDeploy refuses before it can assume a new role.
    role_refusals: int = 0
    # The provider's first CreateDeployment, CreateDeploymentGroup and CreateRule succeed unanswered.
    first_create_replies_lost: bool = False
    # CodeDeploy leaves alone the listeners that the group does not name, rather than shifting them too.
    undeclared_listeners_ignored: bool = True
    # A stack's LastUpdatedTime changes when its rollback begins.
    rollback_changes_last_updated_time: bool = False
    # DescribeStacks has LastOperations.
    last_operations_reported: bool = True
    # With rollback disabled, a custom resource that failed to update gets the swapped Update, as others do.
    failed_custom_resource_rolls_back: bool = True
    # The stack shows UPDATE_FAILED during that Update, rather than UPDATE_IN_PROGRESS.
    stack_fails_before_resource_rollback: bool = False
    # With rollback disabled, a retry deletes a failed Create before the new Create, rather than in cleanup.
    failed_create_deleted_before_retry: bool = True
    # A Network Load Balancer takes a target group's Weight. None did before November 2025.
    nlb_takes_weights: bool = True
    # DescribeRules gives the default action of a Network Load Balancer's listener, rather than nothing.
    nlb_rules_described: bool = True
    # For how many seconds, from when it first names one, the provider is told a new certificate is not found.
    new_certificate_lag_seconds: int = 0
    # CodeDeploy's rollback rewrites the pair's routes without their authentication, as reported in 2018.
    rollback_drops_authentication: bool = False


USUAL = Switches()

FLIPPED = Switches(
    weighted_after_shift=False,
    group_write_rewrites="on_gradual_create",
    test_listener_may_be_idle=False,
    termination_flag_turns_true=True,
    busy_error_has_group_id=True,
    deployment_listing_lag=2,
    rollback_appears="late",
    empty_rollback_info=True,
    service_follows_primary=False,
    task_sets_reported="once_deployed",
    first_revision_in_alternate_group=False,
    current_deployment_reported=True,
    load_balancer_arns_lag=2,
    new_route_lag_seconds=0,
    role_refusals=2,
    first_create_replies_lost=True,
    undeclared_listeners_ignored=False,
    rollback_changes_last_updated_time=True,
    last_operations_reported=False,
)

PRESETS = {"usual": USUAL, "flipped": FLIPPED}
