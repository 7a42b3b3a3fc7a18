#include "resources/listener/removal.h"

#include "bluegreen/traffic.h"
#include "resources/common/letting_go.h"
#include "resources/common/shared_properties.h"
#include "resources/listener/job.h"
#include "services/routes.h"

/* AWS calls an ARN of another account or region invalid, rather than missing. */
static struct reply unless_elsewhere(struct reply reply)
{
    return reply_unless(reply, "ValidationError");
}

/* The parent may be gone, or never have existed. */
static struct reply find_made_from(struct request *req, const void *details, const cJSON *properties)
{
    const struct route_kind *kind = details;
    const char *parent = json_text(properties, kind->parent_member);
    return unless_elsewhere(
        unless_route_is_gone(req->aws, parent, route_in_slot(req->aws, kind, properties)));
}

static const char *arn_of(const struct request *req, const cJSON *route)
{
    (void)req;
    return text_or(json_text(route, "RuleArn"), json_text(route, "ListenerArn"));
}

static bool is_gone(struct request *req, const cJSON *route, const struct error *error)
{
    return reply_is_empty(unless_route_is_gone(req->aws, arn_of(req, route), reply_error(error)));
}

static struct progress await_no_shift_of(struct request *req, const cJSON *route, const cJSON *properties)
{
    /* Only the names are needed, to tell whether this is one of the routes that a deployment rewrites. */
    struct pair pair = pair_named(json_get(properties, "TargetGroupArns"),
                                  service_named_in(json_get(properties, "ECSService")));
    if (!pair_is_in_actions(&pair, json_get(route, "Actions")) &&
        !pair_is_in_actions(&pair, json_get(route, "DefaultActions")))
        return done();
    struct reply service = service_describe(req->aws, pair.service_ref);
    if (service.error)
        return failed(service.error);
    pair.service = service.body;
    return await_no_shift(req->run, &pair);
}

static struct progress delete_route(struct request *req, const cJSON *route, const cJSON *properties)
{
    struct progress progress = await_no_shift_of(req, route, properties);
    if (!is_done(progress))
        return progress;
    return done_unless(route_delete(req->aws, arn_of(req, route)));
}

static struct owned_kind owned_kind_of(const struct route_kind *kind)
{
    return (struct owned_kind){
        .noun = kind->noun,
        .details = kind,
        .find_made_from = find_made_from,
        .arn_of = arn_of,
        .is_gone = is_gone,
        .remove = delete_route,
    };
}

struct progress route_remove(struct request *req, const struct route_kind *kind)
{
    struct owned_kind owned = owned_kind_of(kind);
    if (!kind->is_arn(req->id))
        return let_go_of_remains(req, &owned);
    return let_go(req, &owned, unless_elsewhere(kind->describe(req->aws, req->id)));
}

struct progress route_clear_failed_replacement(struct request *req, const struct route_kind *kind)
{
    const char *parent = json_text(req->properties, kind->parent_member);
    if (!req->is_rollback || json_is(req->old_properties, kind->parent_member, parent))
        return done();
    struct owned_kind owned = owned_kind_of(kind);
    return let_go_of_failed_replacement(req, &owned, req->id);
}
