#include "resources/listener/routing.h"

#include "bluegreen/ecs_routes.h"
#include "bluegreen/propagation.h"
#include "bluegreen/traffic.h"
#include "phases.h"
#include "resources/listener/actions.h"
#include "resources/listener/foreign_login.h"
#include "resources/listener/removal.h"
#include "resources/listener/update.h"
#include "resources/listener/verify.h"
#include "services/forward.h"
#include "services/routes.h"

void routing_check(const struct route_kind *kind, const cJSON *properties, struct mistakes *mistakes)
{
    actions_check(json_get(properties, kind->actions_member), kind->actions_member, mistakes);
    pair_check_property(properties, mistakes);
    tags_check(properties, mistakes);
}

static struct progress read_pair(void *subject)
{
    struct job *job = subject;
    const struct error *error = pair_require(job->req, load_balancer_of(job->parent), &job->pair);
    if (error)
        return failed(error);
    return await_settled_pair(job->req, &job->pair);
}

static struct progress confirm_writes(void *subject)
{
    struct job *job = subject;
    return traffic_confirm(job->req->run, &job->pair);
}

static struct progress find(void *subject)
{
    struct job *job = subject;
    struct request *req = job->req;
    struct reply found = reply_of(NULL);
    if (job->kind->is_arn(req->id) && text_equal(job->kind->parent_of(req->id), job->parent))
        found = job->kind->describe(req->aws, req->id);
    if (reply_is_empty(found))
        found = route_in_slot(req->aws, job->kind, req->properties);
    job->described = found.body;
    keep_foreign_login(job);
    return done_unless(found.error);
}

static bool is_missing(const void *subject)
{
    const struct job *job = subject;
    return !job->described;
}

static struct progress create(void *subject)
{
    struct job *job = subject;
    struct request *req = job->req;
    const struct route_kind *kind = job->kind;
    if (job->state->was_created)
        return again("the new %s to be listed", kind->noun);
    if (json_find(job->actions, "Type", "authenticate-oidc") && !*actions_secret(job->actions))
        return failed(error_new(
            "A new %s needs AuthenticateOidcConfig.ClientSecret: there is none yet to keep.", kind->noun));
    struct reply actions = job_actions_to_write(job, false);
    if (actions.error)
        return failed(actions.error);
    struct progress progress = job_await_no_shift(job);
    if (!is_done(progress))
        return progress;

    cJSON *input = json_with(kind->actions_member, actions_for_load_balancer(actions.body, job->parent));
    json_set(input, "Tags", tags_to_list(ownership_tags(req, NULL)));
    /* Even on success the next look decides whose it is: identical settings return another's listener. */
    struct reply created = reply_unless(kind->create(req, input), kind->slot_taken_code);
    if (created.body) {
        job->state->was_created = true;
        traffic_note_new_route(req->run, &job->pair, json_text(created.body, kind->arn_member), actions.body);
    }
    return look_again_unless(created.error);
}

static const struct error *reaches_pair(const struct job *job, bool *answer)
{
    *answer = pair_is_in_actions(&job->pair, job_present_actions(job));
    /* A listener may reach the pair through its rules alone, provided that its own action stays. */
    if (*answer || !is_listener_arn(job_arn(job)))
        return NULL;
    if (!job_actions_are_in_place(job))
        return NULL;
    struct reply rules = routes_of_listener(job->req->aws, job_arn(job));
    json_each(rule, rules.body)
        if (pair_is_in_actions(&job->pair, route_actions(rule)))
            *answer = true;
    return rules.error;
}

static const struct error *begin_adoption(struct job *job, const cJSON *tags)
{
    bool fits = false;
    const struct error *error = reaches_pair(job, &fits);
    if (error)
        return error;
    const struct route_kind *kind = job->kind;
    const char *title = text_format("A %s with %s %s on %s", kind->noun, kind->slot_member,
                                    json_text(job->described, kind->slot_member), arn_resource(job->parent));
    job->state->is_adopting = true;
    return ownership_objection(job->req, tags, title, fits ? NULL : "it does not forward to the pair");
}

static bool is_yet_to_be_updated(const void *subject)
{
    const struct job *job = subject;
    return !job->state->is_updated;
}

static struct progress update(void *subject)
{
    struct job *job = subject;
    struct reply tags = ownership_read(job->req, job_arn(job));
    if (tags.error)
        return failed(tags.error);
    if (!is_owned_by(tags.body, job->req->owner)) {
        struct progress progress = await_steady_tags(job->req->run, job_arn(job), tags.body);
        if (!is_done(progress))
            return progress;
        const struct error *objection = begin_adoption(job, tags.body);
        if (objection)
            return failed(objection);
    }
    return route_update(job, tags.body);
}

static bool has_written_actions(const void *subject)
{
    const struct job *job = subject;
    return job->state->has_written_actions;
}

static struct progress verify(void *subject)
{
    return verify_actions(subject);
}

static bool is_under_ecs(const void *subject)
{
    return is_under_ecs_blue_green(&((const struct job *)subject)->pair);
}

static struct progress check_shifted(void *subject)
{
    struct job *job = subject;
    struct reply route = route_describe(job->req->aws, job_arn(job));
    if (route.body)
        warn_of_unshifted_routes(job->req, &job->pair, json_list_of(route.body));
    return done_unless(downgrade_denial_to_warning(job->req->run, route.error));
}

/* Each write of the pair's action starts this over, so that it is confirmed against any deployment. */
/* clang-format off */
static const struct phase phases[] = {
    {"read-pair",      read_pair,      NULL,                 .starts_over = true},
    {"confirm-writes", confirm_writes, NULL,                 .starts_over = true},
    {"find",           find,           NULL,                 .starts_over = true},
    {"create",         create,         is_missing,           .starts_over = true},
    {"update",         update,         is_yet_to_be_updated, .starts_over = true},
    {"verify",         verify,         has_written_actions,  .starts_over = true},
    {"check-shifted",  check_shifted,  is_under_ecs,         .starts_over = true},
    {0},
};
/* clang-format on */
static const struct phase_table phase_table = {"routing", phases};

/* There is a body even when there is an error. */
static struct reply attributes_of(struct aws *aws, const struct route_kind *kind, const char *arn,
                                  const struct pair *pair)
{
    cJSON *attributes = pair_attributes(pair);
    json_set_text(attributes, kind->arn_member, arn);
    const struct error *error = kind->add_attributes(aws, arn, attributes);
    return (struct reply){attributes, error};
}

static struct progress bring_into_line(struct request *req, const struct route_kind *kind)
{
    struct job job = job_begin_step(req, kind);
    struct progress progress = phases_run(req->run, &phase_table, &job);
    if (!is_done(progress))
        return progress;
    struct reply attributes = attributes_of(req->aws, kind, job_arn(&job), &job.pair);
    if (attributes.error)
        return failed(attributes.error);
    return done_with(req, job_arn(&job), attributes.body);
}

struct progress routing_apply(struct request *req, const struct route_kind *kind)
{
    struct progress progress = route_clear_failed_replacement(req, kind);
    if (!is_done(progress))
        return progress;
    return await_new_certificate(req->run, await_new_route(req->run, bring_into_line(req, kind)));
}

cJSON *routing_attributes_as_they_are(struct request *req, const struct route_kind *kind)
{
    struct pair pair = pair_as_it_is(req);
    return json_copy(attributes_of(req->aws, kind, req->id, &pair).body);
}
