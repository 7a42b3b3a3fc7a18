#include "resources/registration/old_targets.h"

#include "services/target_group.h"
#include "services/targets.h"

enum {
    SECONDS_TO_FINISH_A_ROLLBACK = 8
};

static bool must_be_healthy(const struct change *change)
{
    const struct request *req = change->req;
    if (json_get(req->properties, "WaitFor"))
        return json_is(req->properties, "WaitFor", "Healthy");
    if (!json_is_empty(change_outgoing(change)) || !json_is_empty(change->state->displaced))
        return true;
    return change->moves_group && !req->is_rollback;
}

static bool has_ready_target(const struct change *change, const cJSON *targets)
{
    json_each(target, targets_among(change->group.registered, targets))
        if (target_is_ready(target, change->group.group))
            return true;
    return false;
}

static bool would_leave_none_healthy(const struct change *change)
{
    return !has_ready_target(change, change->wanted) && has_ready_target(change, change_outgoing(change));
}

/* A target that stays and is already ill holds nothing up, unless the last healthy one is leaving. */
static const cJSON *first_unready(const struct change *change)
{
    cJSON *awaited = targets_except(change->wanted, change->earlier);
    json_push_all(awaited, change->state->added);
    if (would_leave_none_healthy(change))
        json_push_all(awaited, change->wanted);
    json_each(target, targets_among(change->group.registered, awaited))
        if (!target_is_ready(target, change->group.group))
            return target;
    return NULL;
}

struct progress await_healthy_targets(void *subject)
{
    const struct change *change = subject;
    struct request *req = change->req;
    if (!must_be_healthy(change))
        return done();
    const cJSON *unready = first_unready(change);
    if (!unready)
        return done();
    const char *summary = target_health_summary(json_get(unready, "description"));
    if (!req->is_rollback || run_seconds_left(req->run) > SECONDS_TO_FINISH_A_ROLLBACK)
        return again("new targets to be healthy: %s", summary);
    run_warn(req->run, "The rollback stopped waiting although %s.", summary);
    return done();
}

/* Why a rollback must leave the reverted Update's targets in, or NULL. */
static const char *reason_to_keep_newer(const struct change *change)
{
    if (!change->req->is_rollback || json_is_empty(change->wanted))
        return NULL;
    if (!json_is_empty(change->state->refused) &&
        json_is_empty(targets_among(change->wanted, change->group.registered)))
        return "None of the earlier targets could be put back";
    if (must_be_healthy(change) && would_leave_none_healthy(change))
        return "None of the earlier targets is healthy";
    return NULL;
}

static const struct error *leave_old_group(const struct change *change)
{
    struct request *req = change->req;
    struct group_targets old;
    const struct error *error = group_targets_read(req->run, json_text(req->old_properties, "TargetGroupArn"),
                                                   change_earlier_owner(change), &old);
    if (error)
        return error;
    const cJSON *held = group_targets_held(&old, json_get(req->old_properties, "Targets"));
    return group_targets_release(req->run, &old, held, claim_needed_to_remove(req->is_rollback));
}

struct progress deregister_old_targets(void *subject)
{
    struct change *change = subject;
    struct request *req = change->req;
    const char *reason = reason_to_keep_newer(change);
    if (reason) {
        run_warn(req->run, "%s, so the newer ones stay.", reason);
        return done_unless(change_put_back_displaced(change));
    }
    const struct error *error = change_release_leaving(change);
    if (error)
        return failed(error);
    /* No Delete comes for the old group from Terraform, nor for the new one after a failed replacement. */
    bool delete_follows = req->expects_cleanup && !req->is_rollback;
    if (change->moves_group && !delete_follows)
        return done_unless(leave_old_group(change));
    return done();
}
