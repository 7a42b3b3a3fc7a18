#include "resources/service/removal.h"

#include "bluegreen/deploy/deploy.h"
#include "bluegreen/propagation.h"
#include "phases.h"
#include "resources/common/letting_go.h"
#include "resources/common/ownership.h"
#include "resources/service/properties.h"
#include "resources/service/releases.h"
#include "resources/service/replacement.h"
#include "services/inventory.h"
#include "services/service_writes.h"
#include "state.h"

struct removal_state {
    bool was_found; /* once it has been, its absence is no surprise */
};

static struct removal_state *removal_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("wasFound", struct removal_state, was_found),
        {0},
    };
    return run_state(run, (struct saved_struct){"service-removal", sizeof(struct removal_state), fields});
}

static const char *arn_of(const struct request *req, const cJSON *service)
{
    (void)req;
    return json_text(service, "serviceArn");
}

static bool is_gone(struct request *req, const cJSON *service, const struct error *error)
{
    if (error->kind != ERROR_FINAL)
        return false;
    return reply_is_empty(service_describe(req->aws, service_ref_of(service)));
}

/* Its cluster and its target groups cannot be deleted until then. */
static struct progress await_inactive(const cJSON *service)
{
    return again("service %s to become inactive", service_title(service_ref_of(service)));
}

static struct progress leave_running(struct request *req, const cJSON *service)
{
    warn_of_replaced_traffic(req->run, service_ref_of(service));
    const cJSON *tags = service_tags(service);
    const cJSON *left = without_replacement_mark(ownership_released(tags, req->owner));
    return done_unless(tags_write(req->aws, arn_of(req, service), tags, left));
}

static struct progress delete_service(struct request *req, const cJSON *service, const cJSON *properties)
{
    (void)properties;
    bool has_traffic = false;
    const struct error *error = replaced_service_has_traffic(req, service, &has_traffic);
    if (error)
        return failed(error);
    if (has_traffic)
        return leave_running(req, service);
    error = service_delete(req->aws, service_ref_of(service));
    if (error)
        return failed(error);
    return await_inactive(service);
}

/* The same update may have adopted or replaced the service only moments ago. */
static struct progress await_successors_tags(struct request *req, const cJSON *service)
{
    if (!may_have_been_taken_over(req))
        return done();
    return await_steady_tags(req->run, arn_of(req, service), service_tags(service));
}

static struct progress delete_or_release(struct request *req, struct reply found)
{
    static const struct owned_kind kind = {
        .noun = "service", .arn_of = arn_of, .is_gone = is_gone, .remove = delete_service};
    struct removal_state *state = removal_state(req->run);
    const cJSON *service = found.body;
    if (found.error)
        return failed(found.error);
    if (!service && state->was_found)
        return done();
    /* A request that was cancelled may have made it only moments ago. */
    if (!service)
        return await_steady(req->run, "the service", NULL);
    state->was_found = true;

    /* Whoever's it was, it is on its way out, and may have lost its tags already. */
    if (json_is(service, "status", "DRAINING"))
        return await_inactive(service);
    /* Without TaskRoleArns the provider may not list the tags, and the Create that this failed must roll
     * back. */
    if (!is_owned(service_tags(service)))
        return await_steady(req->run, "the service", service_tags(service));
    struct progress progress = await_successors_tags(req, service);
    if (!is_done(progress))
        return progress;
    return let_go(req, &kind, found);
}

static bool has_deployment(const void *subject)
{
    const struct request *req = subject;
    return *service_in_id(req).name && json_get(req->properties, "Deployment");
}

static struct progress withdraw_deployment(void *subject)
{
    struct request *req = subject;
    struct reply service = service_describe_in_full(req->aws, service_in_id(req));
    if (service.error)
        return failed(service.error);
    const cJSON *tags = service_tags(service.body);
    if (service.body) {
        struct progress progress = await_successors_tags(req, service.body);
        if (!is_done(progress))
            return progress;
    }
    /* Another logical id has taken the service over, and with it the release that is under way. */
    if (is_owned(tags) && !is_owned_by(tags, req->owner))
        return done();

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
    if (!*ref.name)
        return done();
    return delete_or_release(req, service_describe_in_full(req->aws, ref));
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

/* A service of that name may also be one that this logical id retained earlier, and that still serves. */
static bool was_made_to_replace(const cJSON *service, const cJSON *present)
{
    if (!present || was_replaced(service_tags(service)))
        return false;
    return json_number(service, "createdAt") > json_number(present, "createdAt");
}

struct progress service_clear_failed_replacement(struct request *req)
{
    struct service_ref attempted = service_of_properties(req->old_properties);
    if (!req->is_rollback || !*attempted.name || same_service(attempted, service_in_id(req)))
        return done();
    struct reply found = service_describe_in_full(req->aws, attempted);
    struct reply present = service_describe(req->aws, service_in_id(req));
    if (present.error)
        found.error = present.error;
    else if (found.body && !was_made_to_replace(found.body, present.body))
        return done();
    return rollback_may_skip(req, delete_or_release(req, found),
                             "A service that the failed update made may be left.");
}
