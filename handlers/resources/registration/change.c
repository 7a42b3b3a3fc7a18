#include "resources/registration/change.h"

#include "services/arn.h"
#include "services/targets.h"
#include "state.h"

struct change change_begin_step(struct request *req)
{
    static const struct saved_field fields[] = {
        SAVED("added", struct change_state, added),          SAVED("accepted", struct change_state, accepted),
        SAVED("displaced", struct change_state, displaced),  SAVED("refused", struct change_state, refused),
        SAVED("refusedAt", struct change_state, refused_at), {0},
    };
    return (struct change){
        .req = req,
        .state =
            run_state(req->run, (struct saved_struct){"registration", sizeof(struct change_state), fields}),
    };
}

const char *change_earlier_owner(const struct change *change)
{
    const struct request *req = change->req;
    /* Terraform has no physical id, so there the request's id is the Owner of the earlier input. */
    if (req->type == REQUEST_UPDATE && !req->expects_cleanup)
        return req->id;
    return req->owner;
}

static const struct error *compare_with_old(struct change *change)
{
    struct request *req = change->req;
    const char *old_group = json_text(req->old_properties, "TargetGroupArn");
    change->moves_group = *old_group && !same_target_group(old_group, change->group.arn);
    const cJSON *listed = NULL;
    if (!change->moves_group)
        listed = json_get(req->old_properties, "Targets");
    if (!text_equal(change_earlier_owner(change), req->owner)) {
        const struct error *error =
            group_targets_inherit(req->run, &change->group, change_earlier_owner(change), listed);
        if (error)
            return error;
    }

    const cJSON *old = targets_listed(listed, change->group.group);
    change->leaving = targets_except(group_targets_held(&change->group, listed), change->wanted);
    /* A claim that neither list explains shows that the old list is from an update that failed. */
    bool was_applied = json_is_empty(targets_except(change->leaving, old));
    if (was_applied && json_is_empty(change->state->displaced))
        change->earlier = old;
    return NULL;
}

const struct error *change_read(struct change *change)
{
    struct request *req = change->req;
    const char *reference = json_text(req->properties, "TargetGroupArn");
    const struct error *error = group_targets_read(req->run, reference, req->owner, &change->group);
    if (error)
        return error;
    const cJSON *group = change->group.group;
    if (!group)
        return error_new("Target group %s does not exist.", reference);

    change->wanted = targets_listed(json_get(req->properties, "Targets"), group);
    if (json_is(group, "TargetType", "lambda") && json_count(change->wanted, "") > 1)
        return error_new("Targets lists %ld functions, and a Lambda target group holds one.",
                         json_count(change->wanted, ""));
    if (req->type == REQUEST_CREATE)
        return NULL;
    return compare_with_old(change);
}

const cJSON *change_outgoing(const struct change *change)
{
    return group_targets_claimed(&change->group, targets_among(change->leaving, change->group.registered),
                                 claim_needed_to_remove(change->req->is_rollback));
}

const struct error *change_release_leaving(struct change *change)
{
    return group_targets_release(change->req->run, &change->group, change->leaving,
                                 claim_needed_to_remove(change->req->is_rollback));
}

const struct error *change_put_back_displaced(struct change *change)
{
    if (json_is_empty(change->state->displaced))
        return NULL;
    return group_targets_add(change->req->run, &change->group, change->state->displaced);
}
