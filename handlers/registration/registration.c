/* Custom::TargetRegistration. */
#include <string.h>

#include "domain/arn.h"
#include "domain/target_group.h"
#include "registration/roster.h"
#include "registration/targets.h"
#include "types.h"

#define ID_PREFIX "targets:"
enum {
    SECONDS_FOR_A_TARGET_TO_BE_ACCEPTED = 120
};

static const struct format target_id_format = {"an instance id, an IP address or an ARN",
                                               "^(i-[0-9a-z]+|[0-9A-Fa-f:.]+|arn:[^ ]+)$", 0};

static const struct property target[] = {
    {"Id", PROPERTY_TEXT, REQUIRED, .format = &target_id_format,
     .doc = "The instance, IP address, function or Application Load Balancer"},
    {"Port", PROPERTY_INTEGER, .min = 1, .max = 65535, .doc = "By default, the target group's"},
    {"AvailabilityZone", PROPERTY_TEXT, .doc = "`all` for an address outside the VPC"},
    {"QuicServerId", PROPERTY_TEXT, .max = 256, .doc = "For a QUIC target group"},
    {0},
};

static const struct property properties[] = {
    {"TargetGroupArn", PROPERTY_TEXT, REQUIRED, .format = &target_group_format,
     .doc = "A group that ECS does not manage. Another one is a replacement"},
    {"Targets", PROPERTY_OBJECT, REQUIRED | LIST | MAY_BE_EMPTY, .max_items = 1000, .members = target,
     .doc = "What is kept registered; may be empty"},
    {"WaitFor", PROPERTY_TEXT, .choices = TEXTS("Registered", "Healthy"),
     .doc = "By default `Healthy` when an update removes a target, else `Registered`"},
    {"TimeoutMinutes", PROPERTY_INTEGER, .fallback = "10", .min = 1, .max = 55,
     .doc = "How long new targets may take"},
    {0},
};

static const struct attribute attributes[] = {
    {"TargetGroupArn", "The target group's ARN"},
    {0},
};

/* What one step of a Create or an Update works with. */
struct change {
    struct roster roster;
    const cJSON *wanted;
    const cJSON *leaving; /* from this group */
    bool moves_group;
};

static const char *id_for(const struct request *req, const char *group_arn)
{
    return text_format(ID_PREFIX "%s:%s", req->owner, group_arn);
}

/* The group in one of this owner's ids, or "". */
static const char *group_in_id(const struct request *req)
{
    const char *prefix = id_for(req, "");
    const char *rest = text_starts_with(req->id, prefix) ? req->id + strlen(prefix) : "";
    return text_contains(rest, ":targetgroup/") ? rest : "";
}

static const struct error *read_change(struct request *req, struct change *change)
{
    const char *reference = json_text(req->properties, "TargetGroupArn");
    const struct error *error = roster_read(req, reference, &change->roster);
    if (error || !change->roster.group)
        return error ? error : error_new("Target group %s does not exist.", reference);

    const char *old_group = json_text(req->old_properties, "TargetGroupArn");
    change->moves_group = *old_group && !same_target_group(old_group, change->roster.arn);
    change->wanted = targets_listed(json_get(req->properties, "Targets"), change->roster.group);
    const cJSON *old = change->moves_group ? NULL : json_get(req->old_properties, "Targets");
    change->leaving = targets_except(targets_listed(old, change->roster.group), change->wanted);
    return NULL;
}

/* Old properties may never have been applied, so what they list is removed only on the word of a claim. */
static enum leaving leaving_rule(const struct request *req)
{
    return req->is_rollback ? LEAVE_MADE : LEAVE_CLAIMED;
}

/* A function's permission, or an instance's start, can lag behind the resource that this one depends on. */
static struct progress after_refusal(struct request *req, const struct error *error)
{
    bool may_pass = error_has_code(error, "InvalidTarget") ||
                    text_contains(error->message, "principal does not have permission");
    if (may_pass && request_seconds_in(req, "refusedAt") < SECONDS_FOR_A_TARGET_TO_BE_ACCEPTED &&
        request_seconds_left(req) > 4)
        return again("the load balancer to accept the targets (%s)", error->code);
    return failed(error);
}

static struct progress admit(struct request *req, struct change *change)
{
    const cJSON *missing = targets_except(change->wanted, change->roster.registered);
    if (json_is_empty(missing))
        return done();
    /* Remembered before the call, whose reply may be lost. */
    cJSON *added = json_edit(req->state, "added");
    added = added ? added : json_set(req->state, "added", json_list());
    json_each(each, targets_except(missing, added))
        json_push(added, json_of("name", json_text(each, "name")));
    const struct error *error = roster_add(req, &change->roster, missing);
    return error ? after_refusal(req, error) : look_again();
}

static struct progress await_health(struct request *req, const struct change *change)
{
    bool replaces = !json_is_empty(targets_among(change->leaving, change->roster.registered)) ||
                    (change->moves_group && !req->is_rollback) || json_flag(req->state, "emptiedFirst");
    bool asked = json_is(req->properties, "WaitFor", "Healthy");
    if (!asked && (!replaces || json_get(req->properties, "WaitFor")))
        return done();

    /* A target that stays, and is ill already, must not stand in the way of removing another. */
    const cJSON *old = change->moves_group
                           ? NULL
                           : targets_listed(json_get(req->old_properties, "Targets"), change->roster.group);
    cJSON *awaited = targets_except(change->wanted, old);
    json_push_all(awaited, json_get(req->state, "added"));
    json_each(each, targets_among(change->roster.registered, awaited)) {
        const char *summary = target_health_summary(json_get(each, "description"));
        if (target_is_ready(each))
            continue;
        if (!req->is_rollback || request_seconds_left(req) > 8)
            return again("new targets to be healthy: %s", summary);
        request_warn(req, "The rollback went ahead although %s.", summary);
        break;
    }
    return done();
}

/* A Lambda group holds one function, so there the old one has to go first. */
static struct progress make_room(struct request *req, struct change *change)
{
    if (!json_is(change->roster.group, "TargetType", "lambda"))
        return done();
    if (json_count(change->wanted, "") > 1)
        return failed(error_new("Targets lists %ld functions, and a Lambda target group holds one.",
                                json_count(change->wanted, "")));
    if (!json_is_empty(targets_among(change->leaving, change->roster.registered)))
        json_set_flag(req->state, "emptiedFirst", true);
    return roster_release(req, &change->roster, change->leaving, leaving_rule(req), "leaving");
}

/* No Delete comes for the old group from Terraform, nor for the new one after a replacement that failed. */
static struct progress leave_other_group(struct request *req, const struct change *change)
{
    if (!change->moves_group || (req->expects_cleanup && !req->is_rollback))
        return done();
    struct roster other;
    const struct error *error = roster_read(req, json_text(req->old_properties, "TargetGroupArn"), &other);
    if (error)
        return failed(error);
    if (other.group && !req->expects_cleanup)
        other.claims = claims_of(other.arn, other.claims.tags, req->id);
    return roster_release(req, &other, targets_listed(json_get(req->old_properties, "Targets"), other.group),
                          leaving_rule(req), "otherGroup");
}

/* On Terraform's route the id is the earlier Owner, whose claims pass to the present one. */
static const struct error *inherit_claims(struct request *req, struct change *change)
{
    if (req->expects_cleanup || req->type != REQUEST_UPDATE || change->moves_group ||
        text_equal(req->id, req->owner))
        return NULL;
    struct roster *roster = &change->roster;
    const cJSON *names =
        target_names(targets_listed(json_get(req->old_properties, "Targets"), roster->group));
    const struct error *error =
        json_flag(req->state, "inherited") ? NULL : claims_write(req, &roster->claims, NULL, names, NULL);
    struct claims earlier = claims_of(roster->arn, roster->claims.tags, req->id);
    if (!error)
        error = claims_write(req, &earlier, NULL, NULL, names);
    roster->claims = claims_of(roster->arn, earlier.tags, req->owner);
    json_set_flag(req->state, "inherited", !error);
    return error;
}

static struct progress apply(struct request *req)
{
    request_limit_minutes(req, json_int(req->properties, "TimeoutMinutes"));
    struct change change;
    const struct error *error = read_change(req, &change);
    struct progress progress = done_unless(error ? error : inherit_claims(req, &change));
    if (is_done(progress))
        progress = make_room(req, &change);
    if (is_done(progress))
        progress = admit(req, &change);
    if (is_done(progress))
        progress = await_health(req, &change);
    /* What was there already is claimed last, so that a failure leaves it alone. */
    if (is_done(progress))
        progress =
            done_unless(claims_write(req, &change.roster.claims, NULL, target_names(change.wanted), NULL));
    if (!is_done(progress))
        return progress;

    /* From here on the old targets may be gone, and taking the new ones out again would empty the group. */
    json_set_flag(req->state, "committed", true);
    progress = roster_release(req, &change.roster, change.leaving, leaving_rule(req), "leaving");
    if (is_done(progress))
        progress = leave_other_group(req, &change);
    return is_done(progress)
               ? done_with(id_for(req, change.roster.arn), json_of("TargetGroupArn", change.roster.arn))
               : progress;
}

static struct progress undo(struct request *req)
{
    if (req->is_rollback || json_flag(req->state, "committed") ||
        (!json_get(req->state, "added") && !json_flag(req->state, "emptiedFirst")))
        return done();
    struct change change;
    const struct error *error = read_change(req, &change);
    if (error)
        return failed(error);

    /* A target of the old list that this request only put back is part of the earlier state. */
    const cJSON *old = change.moves_group
                           ? NULL
                           : targets_listed(json_get(req->old_properties, "Targets"), change.roster.group);
    const cJSON *added = targets_except(targets_among(change.wanted, json_get(req->state, "added")), old);
    struct progress progress = roster_release(req, &change.roster, added, LEAVE_MADE, "undoing");
    const cJSON *displaced = targets_except(change.leaving, change.roster.registered);
    if (!is_done(progress) || !json_flag(req->state, "emptiedFirst") || json_is_empty(displaced))
        return progress;
    return done_unless(roster_add(req, &change.roster, displaced));
}

static struct progress remove_targets(struct request *req)
{
    const char *group = group_in_id(req);
    enum leaving leaving = LEAVE_CLAIMED;
    if (!*group && req->expects_cleanup) {
        if (!request_may_clear_remains(req))
            return done();
        leaving = LEAVE_MADE;
    }

    struct roster roster;
    const struct error *error =
        roster_read(req, text_or(group, json_text(req->properties, "TargetGroupArn")), &roster);
    if (error)
        return done_unless(error_has_code(error, "TargetGroupNotFound") ? NULL : error);
    /* Claims outlast properties: an update that failed without a rollback leaves some that are not listed. */
    cJSON *held = targets_listed(json_get(req->properties, "Targets"), roster.group);
    json_each(each, targets_except(roster.registered, held))
        if (claim_held(&roster.claims, json_text(each, "name")))
            json_push_all(held, targets_listed(json_list_of(json_get(each, "target")), roster.group));
    return roster_release(req, &roster, held, leaving, "leaving");
}

const struct resource_type target_registration_type = {
    .name = "Custom::TargetRegistration",
    .ref = "an id that names the target group",
    .properties = properties,
    .attributes = attributes,
    .serves_terraform = true,
    .apply = apply,
    .remove = remove_targets,
    .undo = undo,
};
