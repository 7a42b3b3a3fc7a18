#include "resources/service/removal.h"

#include "bluegreen/deploy/deploy.h"
#include "phases.h"
#include "resources/common/ownership.h"
#include "resources/service/properties.h"
#include "resources/service/releases.h"
#include "resources/service/replacement.h"
#include "services/service_writes.h"

static struct progress release_service(struct request *req, const cJSON *service)
{
    const cJSON *tags = service_tags(service);
    cJSON *left = ownership_released(tags, req->owner);
    if (is_owned_by(tags, req->owner))
        left = without_replacement_mark(left);
    return done_unless(tags_write(req->aws, json_text(service, "serviceArn"), tags, left));
}

/* Its cluster and its target groups cannot be deleted until then. */
static struct progress await_inactive(struct service_ref ref)
{
    return again("service %s to become inactive", service_title(ref));
}

static struct progress delete_or_release(struct request *req, struct service_ref ref, struct reply found)
{
    const cJSON *service = found.body;
    if (!service)
        return done_unless(found.error);
    /* Whoever's it was, it is on its way out, and may have lost its tags already. */
    if (json_is(service, "status", "DRAINING"))
        return await_inactive(ref);
    if (!ownership_lets_request_delete(req, service_tags(service)))
        return release_service(req, service);

    bool has_traffic = false;
    const struct error *error = replaced_service_has_traffic(req, service, &has_traffic);
    if (error)
        return failed(error);
    if (has_traffic) {
        warn_of_replaced_traffic(req->run, ref);
        return release_service(req, service);
    }
    error = service_delete(req->aws, ref);
    if (error)
        return failed(error);
    return await_inactive(ref);
}

static bool has_deployment(const void *subject)
{
    const struct request *req = subject;
    return *service_in_id(req).name && json_get(req->properties, "Deployment");
}

static struct progress withdraw_deployment(void *subject)
{
    struct request *req = subject;
    struct reply group = service_group_find(req->aws, req->properties, service_in_id(req));
    if (group.error)
        return failed(group.error);
    struct deploy_spec spec = service_deploy_spec(req, group_ref_of(group.body).name);
    return deploy_withdraw(req->run, &spec);
}

static struct progress let_go_of_service(void *subject)
{
    struct request *req = subject;
    struct service_ref ref = service_in_id(req);
    /* The id of a Create that failed or was cancelled names nothing. */
    if (!*ref.name && request_may_clear_remains(req))
        ref = service_of_properties(req->properties);
    return delete_or_release(req, ref, service_describe_in_full(req->aws, ref));
}

struct progress service_remove(struct request *req)
{
    static const struct phase phases[] = {
        {"withdraw-deployment", withdraw_deployment, .only_if = has_deployment},
        {"delete", let_go_of_service, .only_if = NULL},
        {0},
    };
    return phases_run(req->run, &(struct phase_table){"removing", phases}, req);
}

struct progress service_clear_failed_replacement(struct request *req)
{
    struct service_ref attempted = service_of_properties(req->old_properties);
    if (!req->is_rollback || same_service(attempted, service_in_id(req)))
        return done();
    struct reply found = service_describe_in_full(req->aws, attempted);
    /* The failed Update did not make this one: an earlier update replaced it, and retained it. */
    if (was_replaced(service_tags(found.body)))
        return done();
    return rollback_may_skip(req, delete_or_release(req, attempted, found),
                             "A service that the failed update made may be left.");
}
