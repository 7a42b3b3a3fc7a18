/* The check, and borrowing. Giving back is in give_back.c. */
#include "capacity/capacity.h"

#include <limits.h>

#include "capacity/cluster.h"
#include "capacity/loan.h"
#include "domain/preflight.h"

#define BORROWED "borrowed"
#define PROMISED "promised"
#define JOINING_SINCE "joiningSince"
#define DRAINING_AT "drainingAt"

enum {
    SECONDS_FOR_OLD_TASKS_TO_STOP = 420, /* they hold their reservations until then */
    SECONDS_TO_JOIN = 600,
    SECONDS_TO_CONNECT = 180,
    MOST_TASKS = 5000, /* ECS's quota for a service */
};

const char *capacity_lender(const struct request *req)
{
    static const char path[] = "Capacity.SurgeAutoScalingGroupName";
    return text_or(req->is_rollback ? json_text(req->old_properties, path) : "",
                   json_text(req->properties, path));
}

bool capacity_is_borrowed(const struct request *req)
{
    return json_flag(req->state, BORROWED);
}

bool capacity_was_promised(const struct request *req)
{
    return json_flag(req->state, PROMISED);
}

static const struct error *notice_loan(struct request *req, struct loan *loan)
{
    const struct error *error = *capacity_lender(req) ? loan_read(req, capacity_lender(req), loan) : NULL;
    json_set_flag(req->state, BORROWED, loan->is_open);
    return error_has_kind(error, ERROR_DENIED) ? NULL : error;
}

const struct error *capacity_notice_loan(struct request *req)
{
    return notice_loan(req, &(struct loan){0});
}

static const struct error *survey(struct request *req, const cJSON *release, struct room *room)
{
    const struct pair *pair = room->pair;
    const cJSON *strategy = json_get(release, "CapacityProviderStrategy");
    bool is_fixed = false;
    const struct error *error = cluster_is_fixed(req, pair->service, strategy, &is_fixed);
    if (error || !is_fixed)
        return error;

    struct reply definition = task_definition_describe(req, json_text(release, "TaskDefinition"));
    struct reply instances = definition.error ? definition
                                              : cluster_candidates(req, pair->service_reference,
                                                                   pair->service, definition.body, strategy);
    if (instances.error)
        return instances.error;
    room->matters = true;
    room->instances = instances.body;
    room->demand = demand_of(definition.body, pair->service);
    room->fit = fit_count(&room->demand, room->instances, room->wanted);
    room->needs_surge = room->fit.tasks < room->wanted && *capacity_lender(req);
    return NULL;
}

const struct error *capacity_survey(struct request *req, const struct pair *pair, const cJSON *release,
                                    struct room *room)
{
    *room = (struct room){.pair = pair, .wanted = json_int(pair->service, "desiredCount")};
    bool is_checked = !req->is_rollback && !json_is(req->properties, "Capacity.Check", "Off");
    if (room->wanted == 0 || (!is_checked && !*capacity_lender(req)))
        return NULL;
    const struct error *error = survey(req, release, room);
    return *capacity_lender(req) && !req->is_rollback ? error : preflight_excuse(req, error);
}

static const char *shortfall(const struct room *room)
{
    long more = fit_more_instances(room->fit, room->wanted);
    const char *cause = *room->fit.shortage ? text_format("it is short of %s", room->fit.shortage)
                                            : "it has no active, connected instance for them";
    const char *remedy =
        more ? text_format("%ld more instance%s would do", more, more == 1 ? "" : "s")
             : (json_is_empty(room->instances) ? "add instances" : "even an empty instance is too small");
    return text_format("Cluster %s has no room for the new tasks beside the old: %ld of %s fit, as %s; %s.",
                       json_text(room->pair->service_reference, "ClusterName"), room->fit.tasks,
                       text_count(room->wanted, "task"), cause, remedy);
}

/* A new instance is listed a moment before its agent connects. */
static bool is_still_joining(const struct request *req, const cJSON *instance)
{
    bool is_new = run_now(req->run) - json_int(instance, "registeredAt") < SECONDS_TO_CONNECT;
    return json_is(instance, "status", "REGISTERING") || (is_new && !json_flag(instance, "connected"));
}

/* How many instances the group has to add to those that it has, or has on their way. */
static long instances_to_add(const struct request *req, const struct room *room, const struct loan *loan,
                             long *on_their_way)
{
    const struct json_index *members = json_index(loan_members(loan), "InstanceId");
    cJSON *joined = json_list();
    json_each(instance, room->instances)
        if (json_lookup(members, json_text(instance, "id")) && !is_still_joining(req, instance))
            json_push(joined, instance);
    *on_their_way = loan_desired_capacity(loan) - json_count(joined, "");

    /* With none of the group's to go by, one is added to learn their size. */
    struct fit fit = room->fit;
    if (json_is_empty(joined))
        return 1 - *on_their_way;
    fit.per_new_instance = fit_count(&room->demand, joined, room->wanted).per_new_instance;
    return fit.per_new_instance
               ? fit_more_instances(fit, room->wanted) - (*on_their_way > 0 ? *on_their_way : 0)
               : LONG_MAX;
}

static long surge_limit(const cJSON *properties)
{
    const cJSON *limit = json_get(properties, "Capacity.MaxSurgeInstances");
    return limit ? json_int(limit, "") : LONG_MAX;
}

static const struct error *check_limits(const struct request *req, const struct room *room,
                                        const struct loan *loan, long more)
{
    long allowed = surge_limit(req->properties);
    /* The reverted Update may have raised the limit in order to deploy at all. */
    if (req->is_rollback && surge_limit(req->old_properties) > allowed)
        allowed = surge_limit(req->old_properties);
    if (more == LONG_MAX)
        return error_new("%s Surge cannot help: an instance of %s holds none of them.", shortfall(room),
                         loan->group_name);
    if (loan->added + more > allowed)
        return error_new("%s MaxSurgeInstances allows only %ld; raise it to %ld.", shortfall(room), allowed,
                         loan->added + more);
    if (loan_desired_capacity(loan) + more > json_int(loan->group, "MaxSize"))
        return error_new("%s The MaxSize of %s is %ld; raise it to %ld %s.", shortfall(room),
                         loan->group_name, json_int(loan->group, "MaxSize"),
                         loan_desired_capacity(loan) + more,
                         req->is_rollback ? "by hand, and run aws cloudformation continue-update-rollback"
                                          : "in an update of its own, since a rollback needs the room too");
    return NULL;
}

static struct progress await_joining(struct request *req, const struct room *room, const struct loan *loan,
                                     long count)
{
    const char *instances = text_format("%s of %s", text_count(count, "instance"), loan->group_name);
    if (request_seconds_in(req, JOINING_SINCE) < SECONDS_TO_JOIN)
        return again("%s to join the cluster", instances);
    return failed(error_new("%s did not join cluster %s in 10 minutes. Check the group's activity history, "
                            "that its user data names this cluster, and that its instances can reach ECS.",
                            instances, json_text(room->pair->service_reference, "ClusterName")));
}

static struct progress await_turn(const struct loan *loan)
{
    return again("another deployment to give back what it borrowed from %s", loan->group_name);
}

static bool fits_without(const struct room *room, long instances)
{
    struct fit all = fit_count(&room->demand, room->instances, MOST_TASKS);
    return all.tasks - instances * all.per_new_instance >= room->wanted;
}

/* Room that another deployment has borrowed, and may be yet to fill, is not free. A rollback cannot wait. */
static struct progress accept_room(struct request *req, const struct room *room)
{
    struct loan loan = {0};
    const struct error *error = notice_loan(req, &loan);
    if (error || loan.is_open || req->is_rollback)
        return done_unless(error);
    return fits_without(room, loan_held_by_others(req, &loan)) ? done() : await_turn(&loan);
}

/* The loan is recorded first and the capacity then set to what it says, so no step adds twice. */
static struct progress borrow(struct request *req, const struct room *room)
{
    struct loan loan;
    const struct error *error = loan_read(req, capacity_lender(req), &loan);
    if (error || !loan.group)
        return failed(
            error ? error
                  : error_new("%s Auto Scaling group %s does not exist.", shortfall(room), loan.group_name));
    json_set_flag(req->state, BORROWED, loan.is_open);

    /* A loan that was being repaid when its request ended is finished first. */
    if (*loan.draining) {
        struct progress progress = loan_repay(req, &loan, room->pair->service_reference);
        return is_done(progress) ? look_again() : progress;
    }
    bool is_unraised = !loan.is_open || loan_desired_capacity(&loan) < loan.base + loan.added;
    if (is_unraised && loan_must_yield(req, &loan)) {
        error = loan.is_open ? loan_close(req, &loan) : NULL;
        return error ? failed(error) : await_turn(&loan);
    }
    if (loan.is_open && is_unraised)
        return look_again_unless(loan_set_capacity(req, &loan, loan.base + loan.added));

    long on_their_way = 0;
    long more = instances_to_add(req, room, &loan, &on_their_way);
    if (more <= 0)
        return await_joining(req, room, &loan, on_their_way);
    error = check_limits(req, room, &loan, more);
    if (error)
        return failed(error);
    run_note(req->run, "Borrowing %s from %s", text_count(more, "instance"), loan.group_name);
    loan.since = run_now(req->run);
    loan.base = loan_desired_capacity(&loan) - loan.added;
    loan.added += more;
    return look_again_unless(loan_write(req, &loan));
}

struct progress capacity_secure(struct request *req, const struct room *room)
{
    json_set_flag(req->state, PROMISED, room->matters && json_is(req->properties, "Capacity.Check", "Fail"));
    if (!room->matters || room->fit.tasks >= room->wanted)
        return room->matters ? accept_room(req, room) : done();
    if (json_find(service_task_sets(room->pair->service), "status", "DRAINING") &&
        request_seconds_in(req, DRAINING_AT) < SECONDS_FOR_OLD_TASKS_TO_STOP)
        return again("the tasks of the previous release to stop and make room");
    if (room->needs_surge)
        return borrow(req, room);
    if (json_is(req->properties, "Capacity.Check", "Fail"))
        return failed(
            error_new("%s Or set Capacity.SurgeAutoScalingGroupName to borrow instances.", shortfall(room)));
    run_warn(req->run, "%s", shortfall(room));
    return done();
}
