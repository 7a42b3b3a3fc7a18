#include "bluegreen/capacity/share.h"

#include "numbers.h"
#include "services/auto_scaling.h"

enum {
    SECONDS_TO_CONNECT = 180,
    MOST_TASKS = 5000, /* ECS's quota for a service */
    PERCENT = 100,
};

static long divided_rounding_up(long amount, long divisor)
{
    return (amount + divisor - 1) / divisor;
}

/* A new instance is listed a moment before its agent connects. */
static bool is_still_joining(const struct run *run, const cJSON *instance)
{
    if (json_is(instance, "status", "REGISTERING"))
        return true;
    bool is_new = run_now(run) - json_int(instance, "registeredAt") < SECONDS_TO_CONNECT;
    return is_new && !json_flag(instance, "connected");
}

static const cJSON *joined_members(const struct ledger *ledger, const struct room *room)
{
    const struct json_index *members = json_index(scaling_group_members(ledger->group), "InstanceId");
    cJSON *joined = json_list();
    json_each(instance, room->instances)
        if (json_lookup(members, json_text(instance, "id")) && !is_still_joining(ledger->run, instance))
            json_push(joined, instance);
    return joined;
}

static long percent_held_by_earlier_loans(const struct ledger *ledger)
{
    long now = run_now(ledger->run);
    bool is_in_line = loan_is_active(&ledger->own, now);
    long percent = 0;
    each_other_loan(other, ledger)
        if (loan_is_active(other, now) && (!is_in_line || loan_goes_before(other, &ledger->own)))
            percent += PERCENT * other->owed + other->reserved_percent;
    return percent;
}

/*
 * Only the earliest loan counts on free room. The rest cannot tell how much of it will be left. Nor can one
 * that was taken for an earlier deployment, since the free room now includes what the others have borrowed.
 */
static bool may_count_on_free_room(const struct ledger *ledger, bool is_inherited)
{
    if (percent_held_by_earlier_loans(ledger) > 0)
        return false;
    if (!ledger_has_other_borrowers(ledger))
        return true;
    return ledger->own.owed > 0 && !is_inherited;
}

/* An instance that is being drained takes no tasks. */
static long usable_instances(const struct loan *loan)
{
    if (*loan->draining)
        return loan->owed - 1;
    return loan->owed;
}

static long instances_to_add(const struct ledger *ledger, const struct room *room, long per_instance,
                             long on_their_way, bool is_inherited)
{
    long free_tasks = fit_count(&room->demand, room->instances, MOST_TASKS).tasks;
    long held_tasks = divided_rounding_up(percent_held_by_earlier_loans(ledger) * per_instance, PERCENT);
    if (ledger->own.owed == 0 && free_tasks - held_tasks >= room->wanted)
        return 0;

    long lacking = divided_rounding_up(larger_of(room->wanted - free_tasks, 0), per_instance);
    long still_lacking = lacking - larger_of(on_their_way, 0);
    if (may_count_on_free_room(ledger, is_inherited))
        return still_lacking;
    long for_all_tasks = divided_rounding_up(room->wanted, per_instance);
    return larger_of(still_lacking, for_all_tasks - usable_instances(&ledger->own));
}

struct share share_count(const struct ledger *ledger, const struct room *room, bool is_inherited)
{
    const cJSON *joined = joined_members(ledger, room);
    long per_instance = fit_count(&room->demand, joined, MOST_TASKS).per_new_instance;
    struct share share = {.on_their_way = ledger_needed_capacity(ledger) - json_count(joined, "")};
    if (per_instance > 0) {
        share.to_add = instances_to_add(ledger, room, per_instance, share.on_their_way, is_inherited);
        share.percent = divided_rounding_up(PERCENT * room->wanted, per_instance);
        return share;
    }
    if (!room_is_short(room))
        return share;
    /* With none of the group's instances to go by, one is added to learn their size. */
    if (json_is_empty(joined))
        share.to_add = 1 - share.on_their_way;
    else
        share.to_add = NO_NUMBER_WOULD_DO;
    return share;
}

const struct error *share_check_limits(struct share share, const struct ledger *ledger,
                                       const struct capacity_spec *spec, const struct room *room)
{
    long to_add = share.to_add;
    if (to_add <= 0)
        return NULL;
    const char *shortfall = room_shortfall(room);
    if (to_add == NO_NUMBER_WOULD_DO)
        return error_new("%s Surge cannot help: an instance of %s holds none of them.", shortfall,
                         ledger->group_name);

    long borrowed = ledger->own.owed + to_add;
    if (borrowed > spec->most_instances)
        return error_new("%s MaxSurgeInstances allows only %ld; raise it to %ld.", shortfall,
                         spec->most_instances, borrowed);
    long desired = ledger_needed_capacity(ledger) + to_add;
    if (desired > json_int(ledger->group, "MaxSize"))
        return error_new("%s The MaxSize of %s is %ld; raise it to %ld %s.", shortfall, ledger->group_name,
                         json_int(ledger->group, "MaxSize"), desired, spec->how_to_raise_max_size);
    return NULL;
}

long share_beyond_max_size(const struct ledger *ledger)
{
    long needed = ledger_base(ledger) + ledger->own.owed;
    each_other_loan(other, ledger)
        if (loan_goes_before(other, &ledger->own))
            needed += other->owed;
    return smaller_of(needed - json_int(ledger->group, "MaxSize"), ledger->own.owed);
}
