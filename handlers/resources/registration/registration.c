/* Custom::TargetRegistration. */
#include <string.h>

#include "bluegreen/propagation.h"
#include "phases.h"
#include "resources/common/formats.h"
#include "resources/common/letting_go.h"
#include "resources/registration/new_targets.h"
#include "resources/registration/old_targets.h"
#include "resources/types.h"
#include "services/targets.h"

#define ID_PREFIX "targets:"

static const struct format target_id_format = {"an instance id, an IP address or an ARN",
                                               "^(i-[0-9a-z]+|[0-9A-Fa-f:.]+|arn:[^ ]+)$", .kept_group = 0};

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

static const char *id_for(const struct request *req, const char *group_arn)
{
    return text_format(ID_PREFIX "%s:%s", req->owner, group_arn);
}

/* The group in one of this owner's ids, or "". */
static const char *group_in_id(const struct request *req)
{
    const char *prefix = id_for(req, "");
    if (!text_starts_with(req->id, prefix) || !text_contains(req->id, ":targetgroup/"))
        return "";
    return req->id + strlen(prefix);
}

static bool is_target_id(const char *id)
{
    if (text_starts_with(id, "i-") || text_starts_with(id, "arn:"))
        return true;
    return is_ip_address(id);
}

static void check(const cJSON *given, struct mistakes *mistakes)
{
    long position = 0;
    json_each(each, json_get(given, "Targets")) {
        const char *id = json_text(each, "Id");
        if (*id && !is_target_id(id))
            mistakes_add(mistakes, text_format("Targets[%ld].Id", position),
                         "must be %s, not '%s'. A port goes in Port", target_id_format.expected, id);
        position++;
    }
}

static struct progress read_targets(void *subject)
{
    return done_unless(change_read(subject));
}

/* What was registered already is claimed last, so that a failure leaves it alone. */
static struct progress claim_present(void *subject)
{
    struct change *change = subject;
    const cJSON *present = targets_among(change->wanted, change->group.registered);
    if (json_count(group_targets_claimed(&change->group, present, CLAIM_FOUND), "") ==
        json_count(present, ""))
        return done();
    /* Its last claimant may have been deregistering it meanwhile, which another look shows. */
    return look_again_unless(
        claims_write(change->req->run, &change->group.claims, NULL, target_names(present), NULL));
}

static bool is_rollback(const void *subject)
{
    const struct change *change = subject;
    return change->req->is_rollback;
}

/* A read from before the reverted update shows the earlier targets in place, and no claim on the newer. */
static struct progress await_steady_targets(void *subject)
{
    const struct change *change = subject;
    cJSON *seen = json_with("registered", target_names(change->group.registered));
    json_set(seen, "tags", change->group.claims.tags);
    return await_steady(change->req->run, "the group's targets", seen);
}

/* New targets go in and become healthy before old ones leave. Once those may be gone, the new ones stay. */
/* clang-format off */
static const struct phase phases[] = {
    {"read-targets", read_targets,           .starts_over = true},
    {"register",     register_targets,       .starts_over = true, .undo = take_out_new_targets},
    {"await-health", await_healthy_targets,  .starts_over = true},
    {"claim",        claim_present,          .starts_over = true},
    {"await-steady", await_steady_targets,   .starts_over = true, .only_if = is_rollback},
    {"deregister",   deregister_old_targets, .starts_over = true, .commits = true},
    {0},
};
/* clang-format on */
static const struct phase_table phase_table = {"registering", phases};

static struct progress apply(struct request *req)
{
    run_limit_minutes(req->run, json_int(req->properties, "TimeoutMinutes"));
    struct change change = change_begin_step(req);
    struct progress progress = phases_run(req->run, &phase_table, &change);
    if (!is_done(progress))
        return progress;
    return done_with(req, id_for(req, change.group.arn), json_of("TargetGroupArn", change.group.arn));
}

static struct progress undo(struct request *req)
{
    struct change change = change_begin_step(req);
    return phases_undo(req->run, &phase_table, &change);
}

static cJSON *attributes_as_they_are(struct request *req)
{
    return json_of("TargetGroupArn", group_in_id(req));
}

static struct progress remove_targets(struct request *req)
{
    bool create_failed = !*group_in_id(req) && req->expects_cleanup;
    if (create_failed && !request_may_clear_remains(req))
        return done();
    /* A target that does not show yet would be left for good, with no claim to say whose it is. */
    if (request_defer_if_early(req))
        return done();

    struct group_targets group;
    const char *reference = text_or(group_in_id(req), json_text(req->properties, "TargetGroupArn"));
    const struct error *error = group_targets_read(req->run, reference, req->owner, &group);
    if (!error && group.group && may_have_been_taken_over(req)) {
        struct progress progress = await_steady_tags(req->run, group.arn, group.claims.tags);
        if (!is_done(progress))
            return progress;
    }
    if (!error)
        error = group_targets_release(req->run, &group,
                                      group_targets_held(&group, json_get(req->properties, "Targets")),
                                      claim_needed_to_remove(create_failed || request_reverts_create(req)));
    if (error_has_code(error, "TargetGroupNotFound"))
        return done();
    return done_unless(error);
}

const struct resource_type target_registration_type = {
    .name = "Custom::TargetRegistration",
    .ref = "an id that names the target group",
    .properties = properties,
    .attributes = attributes,
    .serves_terraform = true,
    .check = check,
    .apply = apply,
    .remove = remove_targets,
    .undo = undo,
    .if_rollback_gives_up = "The rollback left the targets as they are.",
    .attributes_as_they_are = attributes_as_they_are,
};
