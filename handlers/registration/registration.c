/* Custom::TargetRegistration. */
#include <string.h>

#include "domain/arn.h"
#include "registration/change.h"
#include "registration/targets.h"
#include "types.h"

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
    const char *rest = text_starts_with(req->id, prefix) ? req->id + strlen(prefix) : "";
    return text_contains(rest, ":targetgroup/") ? rest : "";
}

static void check(const cJSON *given, struct mistakes *mistakes)
{
    long position = 0;
    json_each(each, json_get(given, "Targets")) {
        const char *id = json_text(each, "Id");
        if (*id && !text_starts_with(id, "i-") && !text_starts_with(id, "arn:") && !is_ip_address(id))
            mistakes_add(mistakes, text_format("Targets[%ld].Id", position),
                         "must be %s, not '%s'. A port goes in Port", target_id_format.expected, id);
        position++;
    }
}

static struct progress apply(struct request *req)
{
    run_limit_minutes(req->run, json_int(req->properties, "TimeoutMinutes"));
    struct change change;
    struct progress progress = done_unless(change_read(req, &change));
    if (is_done(progress)) {
        progress = change_admit(req, &change);
        /* A rollback that cannot put targets back must not let cleanup delete the ones that serve. */
        if (!is_done(progress))
            return request_outlast_denial(req, progress);
    }
    if (is_done(progress))
        progress = change_await_health(req, &change);
    if (is_done(progress))
        progress = change_claim(req, &change);
    if (is_done(progress))
        progress = done_unless(change_commit(req, &change));
    progress = request_outlast_denial(req, progress);
    if (request_excuse_rollback(req, progress, "The rollback left the targets as they are."))
        return done_with(req, req->id, json_of("TargetGroupArn", group_in_id(req)));
    if (!is_done(progress))
        return progress;
    return done_with(req, id_for(req, change.roster.arn), json_of("TargetGroupArn", change.roster.arn));
}

static struct progress undo(struct request *req)
{
    return done_unless(change_undo(req));
}

static struct progress remove_targets(struct request *req)
{
    const char *group = group_in_id(req);
    bool create_failed = !*group && req->expects_cleanup;
    if (create_failed && !request_may_clear_remains(req))
        return done();

    struct roster roster;
    const struct error *error =
        roster_read(req, text_or(group, json_text(req->properties, "TargetGroupArn")), &roster);
    const cJSON *holdings = roster_holdings(&roster, json_get(req->properties, "Targets"));
    /* What was registered before this resource came stays when a rollback takes the resource back. */
    enum claim least = create_failed || request_reverts_create(req) ? CLAIM_MADE : CLAIM_FOUND;
    if (!error)
        error = roster_release(req, &roster, holdings, least);
    return done_unless(error_has_code(error, "TargetGroupNotFound") ? NULL : error);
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
};
