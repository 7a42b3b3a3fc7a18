#include "bluegreen/capacity/borrow.h"

#include "bluegreen/capacity/repayment.h"
#include "bluegreen/capacity/share.h"
#include "bluegreen/propagation.h"
#include "numbers.h"
#include "phases.h"
#include "services/auto_scaling.h"
#include "state.h"

enum {
    SECONDS_FOR_OLD_TASKS_TO_STOP = 420, /* they hold their reservations until then */
    SECONDS_TO_JOIN = 600,
    SECONDS_TO_FILL_A_LOAN = 900, /* for its instances to join, and its tasks to be placed */
    /* Each look starts the deployment's phases over, which takes a dozen calls or more. */
    SECONDS_BETWEEN_LOOKS = 20,
};

struct borrow_state {
    bool is_borrowed;
    bool has_recorded_loan; /* this run, and not an earlier one of the same borrower */
    long old_tasks_seen_at; /* when the previous release's tasks were first seen stopping */
    long joining_since;
};

static struct borrow_state *borrow_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("borrowed", struct borrow_state, is_borrowed),
        SAVED("recorded", struct borrow_state, has_recorded_loan),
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
    struct ledger ledger;
    struct share share;
};

/* An earlier run ended while it was giving instances back. */
static bool was_being_repaid(const void *subject)
{
    const struct borrowing *borrowing = subject;
    return *borrowing->ledger.own.draining && (room_is_short(borrowing->room) || borrowing->share.to_add > 0);
}

static struct progress finish_repayment(void *subject)
{
    struct borrowing *borrowing = subject;
    struct progress progress = loan_repay(&borrowing->ledger, borrowing->room->pair->service_ref);
    if (!is_done(progress))
        return progress;
    return look_again();
}

/* That run may have drained the instance a moment ago, and then its room cannot be counted on. */
static bool counts_on_a_chosen_instance(const void *subject)
{
    const struct borrowing *borrowing = subject;
    const char *id = borrowing->ledger.own.draining;
    return *id && json_is(json_find(borrowing->room->instances, "id", id), "status", "ACTIVE");
}

static struct progress await_late_draining(void *subject)
{
    struct borrowing *borrowing = subject;
    return await_steady(borrowing->run, text_format("instance %s", borrowing->ledger.own.draining), NULL);
}

static bool awaits_a_raise(const void *subject)
{
    const struct ledger *ledger = &((const struct borrowing *)subject)->ledger;
    return ledger->own.owed > 0 && ledger_desired_capacity(ledger) < ledger_needed_capacity(ledger);
}

/* Loans that were recorded at the same moment may each have fitted, and not all together. */
static bool is_beyond_max_size(const void *subject)
{
    const struct borrowing *borrowing = subject;
    return awaits_a_raise(borrowing) && share_beyond_max_size(&borrowing->ledger) > 0;
}

static struct progress reduce_loan(void *subject)
{
    const struct ledger *ledger = &((struct borrowing *)subject)->ledger;
    struct loan loan = ledger->own;
    loan.owed -= share_beyond_max_size(ledger);
    if (loan.owed == 0)
        return look_again_unless(ledger_close(ledger));
    return look_again_unless(ledger_write(ledger, loan));
}

static const struct error *check_limits(const struct borrowing *borrowing)
{
    return share_check_limits(borrowing->share, &borrowing->ledger, borrowing->spec, borrowing->room);
}

static bool is_to_be_recorded(const void *subject)
{
    const struct borrowing *borrowing = subject;
    const struct loan *own = &borrowing->ledger.own;
    if (borrowing->share.to_add > 0)
        return !check_limits(borrowing);
    if (loan_is_active(own, run_now(borrowing->run)))
        return false;
    return own->owed > 0 || (!room_is_short(borrowing->room) && borrowing->share.percent > 0);
}

static struct progress record_loan(void *subject)
{
    struct borrowing *borrowing = subject;
    const struct ledger *ledger = &borrowing->ledger;
    long to_add = larger_of(borrowing->share.to_add, 0);
    struct loan loan = ledger->own;
    loan.since = run_now(borrowing->run);
    loan.base = ledger_base(ledger);
    loan.owed += to_add;
    loan.reserved_percent = loan.owed == 0 ? borrowing->share.percent : 0;
    if (to_add > 0)
        run_note(borrowing->run, "Borrowing %s from %s", text_count(to_add, "instance"), ledger->group_name);

    borrow_state(borrowing->run)->has_recorded_loan = true;
    const struct error *error = ledger_write(ledger, loan);
    /* A deployment that has its room is not failed for want of a reservation. */
    if (error && error_is_lasting(error) && to_add == 0 && !room_is_short(borrowing->room))
        return done();
    return look_again_unless(error);
}

/* Keeping its place in the queue, it would take the instances that a later loan has borrowed. */
static bool reserves_room_that_it_lacks(const void *subject)
{
    const struct borrowing *borrowing = subject;
    return borrowing->ledger.own.reserved_percent > 0 && borrowing->share.to_add > 0;
}

static struct progress drop_reservation(void *subject)
{
    return look_again_unless(ledger_close(&((struct borrowing *)subject)->ledger));
}

static bool has_yet_to_settle(const void *subject)
{
    const struct ledger *ledger = &((const struct borrowing *)subject)->ledger;
    return ledger->own.is_open && !ledger_has_settled(ledger);
}

static struct progress await_simultaneous_loans(void *subject)
{
    struct borrowing *borrowing = subject;
    return again("any other deployment that needs room in %s to say so", borrowing->ledger.group_name);
}

static struct progress raise_capacity(void *subject)
{
    const struct ledger *ledger = &((struct borrowing *)subject)->ledger;
    long desired = smaller_of(ledger_needed_capacity(ledger), json_int(ledger->group, "MaxSize"));
    if (desired <= ledger_desired_capacity(ledger))
        return done();
    struct progress progress = done();
    /* An earlier run may have closed its loan a moment ago, and nobody would then give the instances back. */
    if (!borrow_state(ledger->run)->has_recorded_loan)
        progress = await_steady(ledger->run, "the loan", json_string(loan_tag_value(&ledger->own)));
    if (is_done(progress))
        progress = ledger_confirm(ledger);
    if (!is_done(progress))
        return progress;
    return done_unless(scaling_group_set_capacity(ledger->run->aws, ledger->group_name, desired));
}

static bool is_held_by_a_limit(const void *subject)
{
    const struct borrowing *borrowing = subject;
    return borrowing->share.to_add > 0;
}

/* With the other loans gone, there is more room under MaxSize, and the free room may be counted on. */
static struct progress await_other_loans(void *subject)
{
    struct borrowing *borrowing = subject;
    const struct ledger *ledger = &borrowing->ledger;
    if (borrowing->share.to_add == NO_NUMBER_WOULD_DO || !ledger_has_other_loan_within(ledger, LONG_MAX))
        return failed(check_limits(borrowing));
    bool may_take_unused_room = borrowing->spec->is_urgent && !room_is_short(borrowing->room);
    if (may_take_unused_room && !ledger_has_other_loan_within(ledger, SECONDS_TO_FILL_A_LOAN))
        return done();
    borrow_state(borrowing->run)->joining_since = 0;
    return again(
        "another deployment to give back what it borrowed from %s, as its MaxSize or "
        "MaxSurgeInstances allows no more. If none is running, any edit of the resource that warned of "
        "instances not given back returns them",
        ledger->group_name);
}

/* Instances are not told apart by loan, so the first to join could otherwise be counted by every borrower. */
static bool lacks_instances(const void *subject)
{
    const struct borrowing *borrowing = subject;
    if (room_is_short(borrowing->room))
        return true;
    if (borrowing->ledger.own.owed == 0 || !ledger_has_other_borrowers(&borrowing->ledger))
        return false;
    return borrowing->share.on_their_way > 0;
}

static struct progress await_instances(void *subject)
{
    struct borrowing *borrowing = subject;
    const char *instances = text_format("%s of %s", text_count(borrowing->share.on_their_way, "instance"),
                                        borrowing->ledger.group_name);
    if (run_seconds_since(borrowing->run, &borrow_state(borrowing->run)->joining_since) < SECONDS_TO_JOIN)
        return again("%s to join the cluster", instances);
    if (!room_is_short(borrowing->room))
        return done();
    return failed(error_new("%s did not join cluster %s in 10 minutes. Check the group's activity history, "
                            "that its user data names this cluster, and that its instances can reach ECS.",
                            instances, borrowing->room->pair->service_ref.cluster));
}

/*
 * The loan is recorded first, and the capacity then set to what all the loans say, so that no step adds
 * twice. repayment.c undoes it.
 */
/* clang-format off */
static const struct phase borrow_phases[] = {
    {"finish-repayment",  finish_repayment,         was_being_repaid,            .starts_over = true},
    {"confirm-room",      await_late_draining,      counts_on_a_chosen_instance, .starts_over = true},
    {"reduce-loan",       reduce_loan,              is_beyond_max_size,          .starts_over = true},
    {"record-loan",       record_loan,              is_to_be_recorded,           .starts_over = true},
    {"drop-reservation",  drop_reservation,         reserves_room_that_it_lacks, .starts_over = true},
    {"settle-loan",       await_simultaneous_loans, has_yet_to_settle,           .starts_over = true},
    {"raise-capacity",    raise_capacity,           awaits_a_raise,              .starts_over = true},
    {"await-other-loans", await_other_loans,        is_held_by_a_limit,          .starts_over = true},
    {"await-instances",   await_instances,          lacks_instances,             .starts_over = true},
    {0},
};
/* clang-format on */
static const struct phase_table borrow_table = {"borrowing", borrow_phases};

bool capacity_is_borrowed(struct run *run)
{
    return borrow_state(run)->is_borrowed;
}

static struct progress read_ledger(struct run *run, const struct capacity_spec *spec, struct ledger *ledger)
{
    struct progress progress = ledger_read(run, spec->scaling_group, spec->borrower, ledger);
    if (is_done(progress))
        borrow_state(run)->is_borrowed = ledger->own.owed > 0;
    return progress;
}

const struct error *capacity_notice_loan(struct run *run, const struct capacity_spec *spec)
{
    if (!*spec->scaling_group)
        return NULL;
    const struct error *error = read_ledger(run, spec, &(struct ledger){0}).error;
    /* A provider that may not read the group cannot have borrowed from it. */
    if (error_has_kind(error, ERROR_DENIED))
        return NULL;
    return error;
}

static struct progress secure_with_group(struct run *run, const struct capacity_spec *spec,
                                         const struct room *room)
{
    struct borrowing borrowing = {.run = run, .spec = spec, .room = room};
    struct progress progress = read_ledger(run, spec, &borrowing.ledger);
    bool is_out_of_reach =
        error_has_kind(progress.error, ERROR_DENIED) || (is_done(progress) && !borrowing.ledger.group);
    if (is_out_of_reach && !room_is_short(room))
        return done();
    if (!is_done(progress))
        return progress;
    if (!borrowing.ledger.group)
        return failed(
            error_new("%s Auto Scaling group %s does not exist.", room_shortfall(room), spec->scaling_group));
    borrowing.share = share_count(&borrowing.ledger, room, !borrow_state(run)->has_recorded_loan);
    return phases_run(run, &borrow_table, &borrowing);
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
    if (room_is_short(room) && old_tasks_may_yet_make_room(run, room))
        return again("the tasks of the previous release to stop and make room");
    if (*spec->scaling_group)
        return secure_with_group(run, spec, room);
    if (!room_is_short(room))
        return done();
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
