/* Finds, makes, adopts and deletes listeners and rules. */
#include "listener/routing.h"

#include "domain/routes.h"
#include "domain/traffic.h"
#include "listener/convergence.h"

void routing_check(const struct routing_kind *kind, const cJSON *properties, struct mistakes *mistakes)
{
    actions_check(json_get(properties, kind->actions_member), kind->actions_member, mistakes);
    pair_check_property(json_get(properties, "TargetGroupArns"), "TargetGroupArns", mistakes);
    tags_check(properties, mistakes);
}

static struct reply occupant(struct request *req, const struct routing_kind *kind, const cJSON *properties)
{
    const char *parent = json_text(properties, kind->parent_member);
    if (!*parent || !json_get(properties, kind->slot_member))
        return reply_of(NULL);
    struct reply entries = kind->list(req, parent);
    const char *slot = text_format("%ld", json_int(properties, kind->slot_member));
    return (struct reply){json_find(entries.body, kind->slot_member, slot), entries.error};
}

static struct reply find_entry(struct request *req, const struct job *job)
{
    bool stays = job->kind->is_arn(req->id) && text_equal(job->kind->parent_of(req->id), job->parent);
    struct reply found =
        stays ? reply_unless(job->kind->describe(req, req->id), job->kind->missing_code) : reply_of(NULL);
    return found.body || found.error ? found : occupant(req, job->kind, req->properties);
}

static struct progress create(struct request *req, struct job *job)
{
    if (json_get(req->state, CREATED))
        return again("the new %s to be listed", job->kind->noun);
    if (json_find(job->actions, "Type", "authenticate-oidc") && !*actions_secret(job->actions))
        return failed(
            error_new("A new %s needs AuthenticateOidcConfig.ClientSecret: there is none yet to keep.",
                      job->kind->noun));
    struct reply actions = job_actions(req, job, false);
    struct progress calm = actions.error ? failed(actions.error) : job_await_calm(req, job);
    if (!is_done(calm))
        return calm;

    cJSON *input = json_with(job->kind->actions_member, actions.body);
    json_set(input, "Tags", tags_to_list(ownership_tags(req, NULL)));
    /* Even on success the next look decides whose it is: identical settings return another's listener. */
    struct reply created = reply_unless(job->kind->create(req, input), job->kind->slot_taken_code);
    if (created.body) {
        json_set_flag(req->state, CREATED, true);
        if (pair_is_in_actions(&job->pair, job->actions))
            traffic_note_write(req, &job->pair, json_text(created.body, job->kind->arn_member));
    }
    return look_again_unless(created.error);
}

static struct reply misfit_for_adoption(struct request *req, const struct job *job)
{
    if (pair_is_in_actions(&job->pair, job_entry_actions(job)))
        return reply_of(NULL);
    /* A listener may reach the pair through its rules alone, provided that its own action stays. */
    struct reply rules = reply_of(NULL);
    if (is_listener_arn(job_entry_arn(job)) && actions_are_in_place(job))
        rules = routes_of_listener(req, job_entry_arn(job));
    json_each(rule, rules.body)
        if (pair_is_in_actions(&job->pair, route_actions(rule)))
            return reply_of(NULL);
    return (struct reply){json_string("it does not forward to the pair"), rules.error};
}

static struct progress manage(struct request *req, struct job *job)
{
    struct reply tags = ownership_read(req, job_entry_arn(job));
    if (tags.error || is_owned_by(tags.body, req->owner))
        return tags.error ? failed(tags.error) : converge_entry(req, job, tags.body);

    struct reply misfit = misfit_for_adoption(req, job);
    if (misfit.error)
        return failed(misfit.error);
    const char *title = text_format("A %s with %s %s on %s", job->kind->noun, job->kind->slot_member,
                                    json_text(job->entry, job->kind->slot_member), arn_resource(job->parent));
    const struct error *objection =
        ownership_objection(req, tags.body, title, text_or(json_text(misfit.body, ""), NULL));

    json_set_flag(req->state, ADOPTING, true);
    return objection ? failed(objection) : converge_entry(req, job, tags.body);
}

static struct progress await_calm_for_delete(struct request *req, const cJSON *properties,
                                             const cJSON *actions)
{
    /* Only the names are needed, to tell whether this is one of the actions that a deployment rewrites. */
    struct pair pair = {
        .members = {{.reference = json_text(properties, "TargetGroupArns.0")},
                    {.reference = json_text(properties, "TargetGroupArns.1")}},
        .service_reference = json_get(properties, "ECSService"),
    };
    struct reply service =
        pair_is_in_actions(&pair, actions) ? service_describe(req, pair.service_reference) : reply_of(NULL);
    pair.service = service.body;
    return service.error ? failed(service.error) : traffic_await_calm(req, &pair);
}

/* Deletes the entry, releases it, or leaves it alone, as its tags say. */
static struct progress let_go(struct request *req, const struct routing_kind *kind, const cJSON *properties,
                              struct reply found)
{
    const char *arn = json_text(found.body, kind->arn_member);
    struct reply tags = reply_unless(found.body ? tags_read(req, arn) : found, kind->missing_code);
    if (!tags.body)
        return done_unless(tags.error);
    if (!ownership_lets_request_delete(req, tags.body))
        return done_unless(tags_write(req, arn, tags.body, ownership_released(tags.body, req->owner)));

    struct progress calm = await_calm_for_delete(req, properties, json_get(found.body, kind->actions_member));
    if (!is_done(calm))
        return calm;
    return done_unless(reply_unless(elb(req->aws, kind->delete_operation, json_of(kind->arn_member, arn)),
                                    kind->missing_code)
                           .error);
}

/* What a Create with these properties would have made. Its parent may be gone, or never have existed. */
static struct reply find_made_from(struct request *req, const struct routing_kind *kind,
                                   const cJSON *properties)
{
    return reply_unless(reply_unless(occupant(req, kind, properties), "ListenerNotFound"), "ValidationError");
}

/* A replacement that failed after making its entry gets no Delete; only the rollback can clear it away. */
static struct progress clear_failed_replacement(struct request *req, const struct job *job)
{
    if (!req->is_rollback || json_is(req->old_properties, job->kind->parent_member, job->parent))
        return done();
    return let_go(req, job->kind, req->old_properties, find_made_from(req, job->kind, req->old_properties));
}

static struct progress answer(struct request *req, const struct job *job, const char *arn)
{
    cJSON *attributes = pair_attributes(&job->pair);
    json_set_text(attributes, job->kind->arn_member, arn);
    if (job->kind->add_attributes)
        job->kind->add_attributes(attributes);
    return done_with(req, arn, attributes);
}

static struct progress bring_about(struct request *req, struct job *job)
{
    struct progress progress = clear_failed_replacement(req, job);
    if (is_done(progress))
        progress = done_unless(pair_read_for(req, load_balancer_of(job->parent), &job->pair));
    if (is_done(progress))
        progress = traffic_await_return(req, &job->pair);
    if (is_done(progress))
        progress = traffic_confirm(req, &job->pair);
    if (!is_done(progress))
        return progress;

    struct reply found = find_entry(req, job);
    job->entry = found.body;
    if (!found.body)
        return found.error ? failed(found.error) : create(req, job);
    return json_flag(req->state, CONVERGED) ? done() : manage(req, job);
}

struct progress routing_apply(struct request *req, const struct routing_kind *kind)
{
    struct job job = {
        .kind = kind,
        .parent = json_text(req->properties, kind->parent_member),
        .pair = {.live = "", .idle = ""},
        .actions = json_copy(json_get(req->properties, kind->actions_member)),
    };
    struct progress progress = routes_await_new(req, bring_about(req, &job));
    bool is_excused =
        request_excuse_rollback(req, progress, text_format("The rollback left the %s as it is.", kind->noun));
    if (!is_excused && !is_done(progress))
        return progress;

    /* A rollback that was cut short may have written actions that a deployment has overtaken. */
    progress = traffic_confirm_on_failure(req);
    if (!is_done(progress) && !request_rollback_obstacle(req, progress))
        return progress;
    return answer(req, &job, is_excused ? req->id : job_entry_arn(&job));
}

struct progress routing_remove(struct request *req, const struct routing_kind *kind)
{
    /* AWS calls an ARN of another account or region invalid, rather than missing. */
    if (kind->is_arn(req->id))
        return let_go(req, kind, req->properties,
                      reply_unless(kind->describe(req, req->id), "ValidationError"));
    return request_may_clear_remains(req)
               ? let_go(req, kind, req->properties, find_made_from(req, kind, req->properties))
               : done();
}
