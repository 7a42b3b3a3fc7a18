/*
 * The state: `created` says that this request made the entry, `adopting` that it is taking it over, and
 * `converged` that its changes are written.
 */
#include "listener/routing.h"

#include "domain/forward.h"
#include "domain/routes.h"
#include "domain/target_group.h"
#include "domain/traffic.h"

#define THE_ACTIONS "the actions, and any client secret in them,"

/* What one step of a Create or an Update works with. */
struct job {
    const struct routing_kind *kind;
    const char *parent;
    struct pair pair;
    cJSON *actions;     /* the template's */
    const cJSON *entry; /* as described; NULL while there is none */
};

void routing_check(const struct routing_kind *kind, const cJSON *properties, struct findings *findings)
{
    actions_check(json_get(properties, kind->actions_member), kind->actions_member, findings);
    pair_check_property(json_get(properties, "TargetGroupArns"), "TargetGroupArns", findings);
    tags_check(properties, findings);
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

static const char *entry_arn(const struct job *job)
{
    return json_text(job->entry, job->kind->arn_member);
}

static bool keeps_id(const struct request *req, const struct job *job)
{
    return text_equal(entry_arn(job), req->id);
}

static const cJSON *entry_actions(const struct job *job)
{
    return json_get(job->entry, job->kind->actions_member);
}

/* Groups outside the pair may be given by name too. */
static const struct error *resolve_other_groups(struct request *req, struct job *job)
{
    cJSON *destinations = forward_entries(job->actions);
    json_each_editable(destination, destinations) {
        const char *reference = json_text(destination, "TargetGroupArn");
        if (text_starts_with(reference, "arn:") || pair_includes(&job->pair, reference))
            continue;
        struct reply group = target_group_describe(req, reference);
        if (!group.body)
            return group.error ? group.error : error_new("Target group %s does not exist.", reference);
        json_set(destination, "TargetGroupArn", json_get(group.body, "TargetGroupArn"));
        job->actions = actions_with_entries(job->actions, destinations);
    }
    return NULL;
}

static struct reply actions_for(struct request *req, struct job *job, bool is_lost)
{
    bool allows_zero_weight = !is_on_network_load_balancer(job->parent);
    struct reply sticky = reply_of(NULL);
    if (allows_zero_weight && pair_is_in_actions(&job->pair, job->actions) &&
        !forward_has_group_stickiness(job->actions))
        sticky = pair_sticky_member(req, &job->pair);
    const struct error *error = sticky.error ? sticky.error : resolve_other_groups(req, job);
    if (error)
        return reply_error(error);
    struct split split =
        split_to_keep(&job->pair, entry_actions(job), is_lost, allows_zero_weight && !sticky.body);
    return reply_of(actions_to_write(&job->pair, job->actions, split));
}

static struct progress await_calm(struct request *req, const struct job *job)
{
    bool touches_pair =
        pair_is_in_actions(&job->pair, job->actions) || pair_is_in_actions(&job->pair, entry_actions(job));
    return touches_pair ? traffic_await_calm(req, &job->pair) : done();
}

static struct progress create(struct request *req, struct job *job)
{
    if (json_get(req->state, "created"))
        return again("the new %s to be listed", job->kind->noun);
    if (json_find(job->actions, "Type", "authenticate-oidc") && !*actions_secret(job->actions))
        return failed(
            error_new("A new %s needs AuthenticateOidcConfig.ClientSecret: there is none yet to keep.",
                      job->kind->noun));
    struct reply actions = actions_for(req, job, false);
    struct progress calm = actions.error ? failed(actions.error) : await_calm(req, job);
    if (!is_done(calm))
        return calm;

    cJSON *input = json_with(job->kind->actions_member, actions.body);
    json_set(input, "Tags", tags_to_list(ownership_tags(req, NULL)));
    /* Even on success the next look decides whose it is: identical settings return another's listener. */
    struct reply created = reply_unless(job->kind->create(req, input), job->kind->slot_taken_code);
    if (created.body) {
        json_set_flag(req->state, "created", true);
        if (pair_is_in_actions(&job->pair, job->actions))
            traffic_note_write(req, &job->pair, json_text(created.body, job->kind->arn_member));
    }
    return look_again_unless(created.error);
}

static bool actions_are_in_place(const struct job *job)
{
    return actions_alike(&job->pair, job->actions, actions_absorb(entry_actions(job)));
}

/* A secret cannot be read back, so only the old properties can tell that it has changed. */
static bool secret_may_differ(const struct request *req, const struct job *job)
{
    const char *secret = actions_secret(job->actions);
    const char *old_secret = actions_secret(json_get(req->old_properties, job->kind->actions_member));
    return *secret &&
           (json_flag(req->state, "adopting") || (keeps_id(req, job) && !text_equal(secret, old_secret)));
}

static bool is_new_to_the_pair(const struct request *req, const struct job *job)
{
    json_each(old, json_get(req->old_properties, "TargetGroupArns"))
        if (!req->is_rollback && !pair_includes(&job->pair, json_text(old, "")))
            return true;
    return json_flag(req->state, "adopting");
}

/* The actions to write, or NULL when those in place will do. */
static struct reply actions_needed(struct request *req, struct job *job)
{
    const cJSON *current = entry_actions(job);
    bool lost = false;
    const struct error *error = pair_is_in_actions(&job->pair, job->actions)
                                    ? traffic_is_lost(req, &job->pair, current, &lost)
                                    : NULL;
    if (error)
        return reply_error(error);
    if (lost || !actions_are_in_place(job) || secret_may_differ(req, job))
        return actions_for(req, job, lost);

    /* CodeDeploy may drop the idle group's entry, which is no drift. Only a new pair is attached. */
    struct reply actions = is_new_to_the_pair(req, job) ? actions_for(req, job, false) : reply_of(NULL);
    bool attaches = json_count(forward_entries(actions.body), "") > json_count(forward_entries(current), "");
    return attaches ? actions : reply_error(actions.error);
}

/* A rollback goes on past a part that it cannot put back. */
static struct progress unless_excused(struct request *req, const char *part, struct progress progress)
{
    const char *obstacle = request_rollback_obstacle(req, progress);
    if (!obstacle)
        return progress;
    request_warn(req, "The rollback left %s as they are. %s", part, obstacle);
    return done();
}

static struct progress modify(struct request *req, const struct job *job, const cJSON *actions,
                              const cJSON *settings)
{
    return done_unless(traffic_write(req, &job->pair, entry_arn(job), actions, settings));
}

static struct progress write_settings(struct request *req, const struct job *job, const cJSON *actions)
{
    const cJSON *settings = job->kind->changed_settings(req->properties, job->entry);
    struct progress progress = modify(req, job, actions, settings);
    if (actions && !json_is_empty(settings) && request_rollback_obstacle(req, progress)) {
        progress = unless_excused(req, THE_ACTIONS, modify(req, job, actions, NULL));
        return is_done(progress) ? unless_excused(req, "some settings", modify(req, job, NULL, settings))
                                 : progress;
    }
    return unless_excused(req, actions ? THE_ACTIONS : "some settings", progress);
}

static struct progress write_changes(struct request *req, const struct job *job, const cJSON *tags,
                                     const cJSON *actions)
{
    const struct error *error = tags_write(req, entry_arn(job), tags, ownership_tags(req, tags));
    struct progress progress = unless_excused(req, "the tags", done_unless(error));
    if (is_done(progress))
        progress = write_settings(req, job, actions);
    if (is_done(progress))
        progress = unless_excused(req, "some settings", done_unless(job->kind->update_rest(req, job->entry)));
    /* Once: should AWS describe something otherwise than it was sent, comparing again would never end. */
    json_set_flag(req->state, "converged", is_done(progress));
    return is_done(progress) && actions ? look_again() : progress;
}

/* Without the old secret, a rollback would leave the route with a broken login, or with none. */
static const struct error *check_login_can_return(const struct request *req, const struct job *job)
{
    const cJSON *old = json_get(req->old_properties, job->kind->actions_member);
    const char *client = actions_client(old);
    bool is_replaced = !text_equal(actions_client(job->actions), client) &&
                       (!*actions_client(job->actions) || *actions_secret(job->actions));
    if (req->is_rollback || !keeps_id(req, job) || !*client || *actions_secret(old) || !is_replaced)
        return NULL;
    return error_new("This update removes or replaces the OIDC client %s, whose secret the template does not "
                     "have, so a rollback could not bring the login back. Give its ClientSecret in an update "
                     "of its own first.",
                     client);
}

/* A group that leaves the pair must have neither traffic to lose nor a forward that still names it. */
static const struct error *check_new_pair(struct request *req, const struct job *job)
{
    const cJSON *old_pair = keeps_id(req, job) ? json_get(req->old_properties, "TargetGroupArns") : NULL;
    const struct error *error = pair_check_successor(req, &job->pair, old_pair,
                                                     json_list_of(json_with("Actions", entry_actions(job))));
    if (error || req->is_rollback)
        return error;
    json_each(old, old_pair)
        json_each(destination, forward_entries(job->actions))
            if (!pair_includes(&job->pair, json_text(old, "")) &&
                same_target_group(json_text(old, ""), json_text(destination, "TargetGroupArn")))
                return error_new("%s still forwards to %s, which this update takes out of TargetGroupArns. "
                                 "Forward to a group of the new pair.",
                                 job->kind->actions_member, target_group_name(json_text(old, "")));
    return NULL;
}

static struct progress converge(struct request *req, struct job *job, const cJSON *tags)
{
    const struct error *error = check_new_pair(req, job);
    if (!error)
        error = check_login_can_return(req, job);
    struct reply actions = error ? reply_error(error) : actions_needed(req, job);
    struct progress ready = actions.body ? await_calm(req, job) : done_unless(actions.error);
    struct progress progress = unless_excused(req, THE_ACTIONS, ready);
    return is_done(progress) ? write_changes(req, job, tags, is_done(ready) ? actions.body : NULL) : progress;
}

static struct reply misfit_for_adoption(struct request *req, const struct job *job)
{
    if (pair_is_in_actions(&job->pair, entry_actions(job)))
        return reply_of(NULL);
    /* A listener may reach the pair through its rules alone, provided that its own action stays. */
    struct reply rules = reply_of(NULL);
    if (is_listener_arn(entry_arn(job)) && actions_are_in_place(job))
        rules = routes_of_listener(req, entry_arn(job));
    json_each(rule, rules.body)
        if (pair_is_in_actions(&job->pair, route_actions(rule)))
            return reply_of(NULL);
    return (struct reply){json_string("it does not forward to the pair"), rules.error};
}

static struct progress manage(struct request *req, struct job *job)
{
    struct reply tags = tags_read(req, entry_arn(job));
    if (tags.error || is_owned_by(tags.body, req->owner))
        return tags.error ? failed(tags.error) : converge(req, job, tags.body);

    struct reply misfit = misfit_for_adoption(req, job);
    if (misfit.error)
        return failed(misfit.error);
    const char *title = text_format("A %s with %s %s on %s", job->kind->noun, job->kind->slot_member,
                                    json_text(job->entry, job->kind->slot_member), arn_resource(job->parent));
    const struct error *objection =
        ownership_objection(req, tags.body, title, text_or(json_text(misfit.body, ""), NULL));

    json_set_flag(req->state, "adopting", true);
    return objection ? failed(objection) : converge(req, job, tags.body);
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

static struct progress answer(const struct job *job, const char *arn)
{
    cJSON *attributes = pair_attributes(&job->pair);
    json_set_text(attributes, job->kind->arn_member, arn);
    if (job->kind->add_attributes)
        job->kind->add_attributes(attributes);
    return done_with(arn, attributes);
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
    return json_flag(req->state, "converged") ? done() : manage(req, job);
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
    const char *obstacle = request_rollback_obstacle(req, progress);
    if (obstacle)
        request_warn(req, "The rollback left the %s as it is. %s", kind->noun, obstacle);
    else if (!is_done(progress))
        return progress;

    /* A rollback that was cut short may have written actions that a deployment has overtaken. */
    progress = traffic_confirm_on_failure(req);
    if (!is_done(progress) && !request_rollback_obstacle(req, progress))
        return progress;
    return answer(&job, obstacle ? req->id : entry_arn(&job));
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
