#include "bluegreen/capacity/room.h"

#include "bluegreen/capacity/cluster.h"

static const struct error *count_room(struct aws *aws, const struct release *release, struct room *room)
{
    const struct pair *pair = room->pair;
    bool is_fixed = false;
    const struct error *error = cluster_is_fixed(aws, pair->service, release->strategy, &is_fixed);
    if (error || !is_fixed)
        return error;

    struct reply definition = task_definition_describe(aws, release->task_definition);
    if (definition.error)
        return definition.error;
    struct reply instances =
        cluster_candidates(aws, pair->service_ref, pair->service, definition.body, release->strategy);
    if (instances.error)
        return instances.error;

    room->is_limited = true;
    room->instances = instances.body;
    room->demand = demand_of(definition.body, pair->service);
    room->fit = fit_count(&room->demand, room->instances, room->wanted);
    return NULL;
}

const struct error *room_survey(struct run *run, const struct capacity_spec *spec, const struct pair *pair,
                                const struct release *release, struct room *room)
{
    *room = (struct room){.pair = pair, .wanted = json_int(pair->service, "desiredCount")};
    bool may_borrow = *spec->scaling_group;
    if (room->wanted == 0 || (spec->check == CHECK_OFF && !may_borrow))
        return NULL;
    const struct error *error = count_room(run->aws, release, room);
    /* A deployment that counts on borrowing would hang without it. */
    if (may_borrow && !spec->is_urgent)
        return error;
    return downgrade_denial_to_warning(run, error);
}

bool room_is_short(const struct room *room)
{
    return room->is_limited && room->fit.tasks < room->wanted;
}

static const char *cause_of_shortfall(const struct room *room)
{
    if (!*room->fit.shortage)
        return "it has no active, connected instance for them";
    return text_format("it is short of %s", room->fit.shortage);
}

static const char *remedy_for_shortfall(const struct room *room)
{
    long more = fit_more_instances(room->fit, room->wanted);
    if (more > 0)
        return text_format("%s would do", text_count(more, "more instance"));
    if (json_is_empty(room->instances))
        return "add instances";
    return "even an empty instance is too small";
}

const char *room_shortfall(const struct room *room)
{
    return text_format("Cluster %s has no room for the new tasks beside the old: %ld of %s fit, as %s; %s.",
                       room->pair->service_ref.cluster, room->fit.tasks, text_count(room->wanted, "task"),
                       cause_of_shortfall(room), remedy_for_shortfall(room));
}
