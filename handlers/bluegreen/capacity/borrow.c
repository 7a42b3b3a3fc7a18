#include "bluegreen/capacity/borrow.h"

#include <limits.h>

#include "bluegreen/capacity/loan.h"
#include "bluegreen/capacity/repayment.h"
#include "numbers.h"
#include "phases.h"
#include "services/auto_scaling.h"
#include "state.h"

enum {
    SECONDS_FOR_OLD_TASKS_TO_STOP = 420, /* they hold their reservations until then */
    SECONDS_TO_JOIN = 600,
    SECONDS_TO_CONNECT = 180,
    /* Each look starts the deployment's phases over, which takes ten calls or more. */
    SECONDS_BETWEEN_LOOKS = 16,
    MOST_TASKS = 5000, /* ECS's quota for a service */
};
#define NO_NUMBER_WOULD_DO LONG_MAX

struct borrow_state {
    bool is_borrowed;
    long old_tasks_seen_at; /* when the previous release's tasks were first seen stopping */
    long joining_since;
};

static struct borrow_state *borrow_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("borrowed", struct borrow_state, is_borrowed),
        SAVED("oldTasksSeenAt", struct borrow_state, old_tasks_seen_at),
        SAVED("joiningSince", struct borrow_state, joining_since),
        {0},
    };
    return run_state(run, (struct saved_struct){"borrow", sizeof(struct borrow_state), fields});
}

/* What the phases share within one step. */
struct borrowing {
    struct run *run;
    const struct capacity_spec *spec;
    const struct room *room;
    struct loan loan;
    long on_their_way; /* instances that the group has or wants, and the cluster does not have yet */
    long to_add;       /* beyond those */
};

/* A new instance is listed a moment before its agent connects. */
static bool is_still_joining(const struct run *run, const cJSON *instance)
{
    if (json_is(instance, "status", "REGISTERING"))
        return true;
    bool is_new = run_now(run) - json_int(instance, "registeredAt") < SECONDS_TO_CONNECT;
    return is_new && !json_flag(instance, "connected");
}

static void count_instances(struct borrowing *borrowing)
{
    const struct room *room = borrowing->room;
    const struct json_index *members = json_index(scaling_group_members(borrowing->loan.group), "InstanceId");
    cJSON *joined = json_list();
    json_each(instance, room->instances)
        if (json_lookup(members, json_text(instance, "id")) && !is_still_joining(borrowing->run, instance))
            json_push(joined, instance);
    borrowing->on_their_way = loan_desired_capacity(&borrowing->loan) - json_count(joined, "");

    struct fit fit = room->fit;
    fit.per_new_instance = fit_count(&room->demand, joined, room->wanted).per_new_instance;
    /* With none of the group's instances to go by, one is added to learn their size. */
    if (json_is_empty(joined))
        borrowing->to_add = 1 - borrowing->on_their_way;
    else if (fit.per_new_instance == 0)
        borrowing->to_add = NO_NUMBER_WOULD_DO;
    else
        borrowing->to_add = fit_more_instances(fit, room->wanted) - larger_of(borrowing->on_their_way, 0);
}

static struct progress read_loan(void *subject)
{
    struct borrowing *borrowing = subject;
    const struct error *error = loan_read(borrowing->run->aws, borrowing->spec, &borrowing->loan);
    if (error)
        return failed(error);
    if (!borrowing->loan.group)
        return failed(error_new("%s Auto Scaling group %s does not exist.", room_shortfall(borrowing->room),
                                borrowing->loan.group_name));
    borrow_state(borrowing->run)->is_borrowed = borrowing->loan.is_open;
    count_instances(borrowing);
    return done();
}

/* An earlier run ended while it was giving instances back. */
static bool was_being_repaid(const void *subject)
{
    const struct borrowing *borrowing = subject;
    return *borrowing->loan.draining;
}

static struct progress finish_repayment(void *subject)
{
    struct borrowing *borrowing = subject;
    struct progress progress =
        loan_repay(borrowing->run, &borrowing->loan, borrowing->room->pair->service_ref);
    if (!is_done(progress))
        return progress;
    return look_again();
}

static bool is_recorded_but_not_raised(const void *subject)
{
    const struct loan *loan = &((const struct borrowing *)subject)->loan;
    return loan->is_open && loan_desired_capacity(loan) < loan->base + loan->added;
}

static bool must_yield(const void *subject)
{
    const struct borrowing *borrowing = subject;
    if (borrowing->loan.is_open && !is_recorded_but_not_raised(borrowing))
        return false;
    return loan_must_yield(&borrowing->loan, run_now(borrowing->run));
}

static struct progress wait_for_others(const struct loan *loan)
{
    return again("another deployment to give back what it borrowed from %s", loan->group_name);
}

static struct progress yield_to_other_loan(void *subject)
{
    struct borrowing *borrowing = subject;
    if (borrowing->loan.is_open) {
        const struct error *error = loan_close(borrowing->run->aws, &borrowing->loan);
        if (error)
            return failed(error);
    }
    return wait_for_others(&borrowing->loan);
}

static bool needs_more(const void *subject)
{
    const struct borrowing *borrowing = subject;
    return borrowing->to_add > 0 && !is_recorded_but_not_raised(borrowing);
}

static const struct error *check_limits(const struct borrowing *borrowing)
{
    const struct capacity_spec *spec = borrowing->spec;
    const struct loan *loan = &borrowing->loan;
    const char *shortfall = room_shortfall(borrowing->room);
    if (borrowing->to_add == NO_NUMBER_WOULD_DO)
        return error_new("%s Surge cannot help: an instance of %s holds none of them.", shortfall,
                         loan->group_name);

    long borrowed = loan->added + borrowing->to_add;
    if (borrowed > spec->most_instances)
        return error_new("%s MaxSurgeInstances allows only %ld; raise it to %ld.", shortfall,
                         spec->most_instances, borrowed);
    long desired = loan_desired_capacity(loan) + borrowing->to_add;
    if (desired > json_int(loan->group, "MaxSize"))
        return error_new("%s The MaxSize of %s is %ld; raise it to %ld %s.", shortfall, loan->group_name,
                         json_int(loan->group, "MaxSize"), desired, spec->how_to_raise_max_size);
    return NULL;
}

static struct progress record_loan(void *subject)
{
    struct borrowing *borrowing = subject;
    struct loan *loan = &borrowing->loan;
    const struct error *error = check_limits(borrowing);
    if (error)
        return failed(error);
    run_note(borrowing->run, "Borrowing %s from %s", text_count(borrowing->to_add, "instance"),
             loan->group_name);
    loan->since = run_now(borrowing->run);
    loan->base = loan_desired_capacity(loan) - loan->added;
    loan->added += borrowing->to_add;
    return look_again_unless(loan_write(borrowing->run->aws, loan));
}

static struct progress raise_capacity(void *subject)
{
    struct borrowing *borrowing = subject;
    const struct loan *loan = &borrowing->loan;
    return look_again_unless(
        scaling_group_set_capacity(borrowing->run->aws, loan->group_name, loan->base + loan->added));
}

static struct progress await_instances(void *subject)
{
    struct borrowing *borrowing = subject;
    const char *instances =
        text_format("%s of %s", text_count(borrowing->on_their_way, "instance"), borrowing->loan.group_name);
    if (run_seconds_since(borrowing->run, &borrow_state(borrowing->run)->joining_since) < SECONDS_TO_JOIN)
        return again("%s to join the cluster", instances);
    return failed(error_new("%s did not join cluster %s in 10 minutes. Check the group's activity history, "
                            "that its user data names this cluster, and that its instances can reach ECS.",
                            instances, borrowing->room->pair->service_ref.cluster));
}

/*
 * This runs for as long as the room is short, so its last phase is never done. The loan is recorded first and
 * the capacity then set to what it says, so that no step adds twice. repayment.c undoes it.
 */
/* clang-format off */
static const struct phase borrow_phases[] = {
    {"read-loan",         read_loan,           NULL,                       .starts_over = true},
    {"finish-repayment",  finish_repayment,    was_being_repaid,           .starts_over = true},
    {"await-other-loans", yield_to_other_loan, must_yield,                 .starts_over = true},
    {"record-loan",       record_loan,         needs_more,                 .starts_over = true},
    {"raise-capacity",    raise_capacity,      is_recorded_but_not_raised, .starts_over = true},
    {"await-instances",   await_instances,     NULL,                       .starts_over = true},
    {0},
};
/* clang-format on */
static const struct phase_table borrow_table = {"borrowing", borrow_phases};

bool capacity_is_borrowed(struct run *run)
{
    return borrow_state(run)->is_borrowed;
}

/* A provider that may not read the group cannot have borrowed from it. */
static const struct error *notice_loan(struct run *run, const struct capacity_spec *spec, struct loan *loan)
{
    if (!*spec->scaling_group)
        return NULL;
    const struct error *error = loan_read(run->aws, spec, loan);
    if (error_has_kind(error, ERROR_DENIED))
        return NULL;
    if (!error)
        borrow_state(run)->is_borrowed = loan->is_open;
    return error;
}

const struct error *capacity_notice_loan(struct run *run, const struct capacity_spec *spec)
{
    return notice_loan(run, spec, &(struct loan){0});
}

/* Room that another deployment has borrowed, and may be yet to fill, is not free. */
static struct progress await_room_of_its_own(struct run *run, const struct capacity_spec *spec,
                                             const struct room *room)
{
    struct loan loan = {0};
    const struct error *error = notice_loan(run, spec, &loan);
    if (error || loan.is_open || spec->is_urgent)
        return done_unless(error);
    struct fit all = fit_count(&room->demand, room->instances, MOST_TASKS);
    long spoken_for = loan_held_by_others(&loan, run_now(run)) * all.per_new_instance;
    if (all.tasks - spoken_for < room->wanted)
        return wait_for_others(&loan);
    return done();
}

static bool old_tasks_may_yet_make_room(struct run *run, const struct room *room)
{
    if (!json_find(service_task_sets(room->pair->service), "status", "DRAINING"))
        return false;
    return run_seconds_since(run, &borrow_state(run)->old_tasks_seen_at) < SECONDS_FOR_OLD_TASKS_TO_STOP;
}

bool capacity_must_borrow(const struct capacity_spec *spec, const struct room *room)
{
    return room_is_short(room) && *spec->scaling_group;
}

static struct progress secure(struct run *run, const struct capacity_spec *spec, const struct room *room)
{
    if (!room->is_limited)
        return done();
    if (!room_is_short(room))
        return await_room_of_its_own(run, spec, room);
    if (old_tasks_may_yet_make_room(run, room))
        return again("the tasks of the previous release to stop and make room");
    if (capacity_must_borrow(spec, room))
        return phases_run(run, &borrow_table, &(struct borrowing){.run = run, .spec = spec, .room = room});
    if (spec->check == CHECK_FAIL)
        return failed(error_new("%s Or set Capacity.SurgeAutoScalingGroupName to borrow instances.",
                                room_shortfall(room)));
    run_warn(run, "%s", room_shortfall(room));
    return done();
}

struct progress capacity_secure(struct run *run, const struct capacity_spec *spec, const struct room *room)
{
    return with_pause(secure(run, spec, room), SECONDS_BETWEEN_LOOKS);
}
