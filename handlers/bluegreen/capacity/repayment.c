#include "bluegreen/capacity/repayment.h"

#include "bluegreen/capacity/repayment_choice.h"
#include "bluegreen/capacity/repayment_drain.h"
#include "bluegreen/capacity/return_clashes.h"
#include "bluegreen/propagation.h"
#include "numbers.h"
#include "phases.h"
#include "services/auto_scaling.h"
#include "services/container_instances.h"

enum {
    SECONDS_TO_BE_LISTED = 30
};

bool repayment_may_wait(struct run *run)
{
    return may_wait_for_instance(run, SECONDS_FOR_AN_INSTANCE);
}

static bool has_unrecorded_returns(const void *subject)
{
    const struct repayment *repayment = subject;
    return repayment->state->returned > 0;
}

/* Commit 1c5583f counted what it had returned in the hand-over, where other borrowers cannot see it. */
static struct progress record_returns(void *subject)
{
    struct repayment *repayment = subject;
    struct loan loan = repayment->ledger->own;
    long being_drained = *loan.draining ? 1 : 0;
    loan.owed = larger_of(repayment->ledger->owed_on_tag - repayment->state->returned, being_drained);
    const struct error *error = ledger_write(repayment->ledger, loan);
    if (!error)
        repayment->state->returned = 0;
    return look_again_unless(error);
}

/* A listing may be old, or skip an instance when another leaves between two of its pages. */
static struct progress await_listing(const struct repayment *repayment)
{
    const char *id = repayment->ledger->own.draining;
    if (!*id || chosen_instance(repayment)) {
        repayment->state->unlisted_since = 0;
        return done();
    }
    if (run_seconds_since(repayment->run, &repayment->state->unlisted_since) >= SECONDS_TO_BE_LISTED ||
        run_seconds_left(repayment->run) <= SECONDS_KEPT_FOR_CLOSING)
        return done();
    return again("cluster %s to list instance %s", repayment->cluster.service_ref.cluster, id);
}

static struct progress read_cluster(void *subject)
{
    struct repayment *repayment = subject;
    const char *name = repayment->cluster.service_ref.cluster;
    if (!*name)
        return keep_the_rest(repayment, "the deployment group is gone");
    struct reply instances = container_instances_list(repayment->run->aws, name, "");
    if (instances.error)
        return failed(instances.error);
    repayment->cluster.instances = instances.body;
    repayment->cluster.leaving = instances_others_return(repayment->ledger);
    return await_listing(repayment);
}

static struct progress terminate_instance(void *subject)
{
    struct repayment *repayment = subject;
    const char *id = repayment->ledger->own.draining;
    if (capacity_is_about_to_be_raised(repayment->ledger))
        return again("another deployment to raise the capacity of %s", repayment->ledger->group_name);
    struct progress progress = ledger_confirm(repayment->ledger);
    if (!is_done(progress))
        return progress;

    const struct error *error = scaling_group_terminate(repayment->run->aws, id);
    if (!error) {
        run_note(repayment->run, "Gave instance %s back to %s", id, repayment->ledger->group_name);
        ledger_note_terminated(repayment->ledger, id);
        repayment->state->drained = NULL;
        repayment->state->waiting_since = 0;
        return look_again();
    }
    if (error_has_code(error, "ScalingActivityInProgress") && repayment_may_wait(repayment->run))
        return again("%s to finish a scaling activity", repayment->ledger->group_name);
    if (!error_is_lasting(error))
        return failed(error);
    /* A duplicate of this run may have terminated it, which one more look shows. */
    if (error->kind == ERROR_FINAL && !text_equal(repayment->state->refused, id)) {
        repayment->state->refused = id;
        return again("instance %s to be terminated", id);
    }
    return keep_the_rest(repayment, error->message);
}

static bool seems_never_raised(const void *subject)
{
    const struct repayment *repayment = subject;
    return repayment->ledger->own.owed > 0 && instances_to_return(repayment->ledger) <= 0;
}

/* A request that was cancelled or killed may have raised the capacity only moments ago. */
static struct progress await_late_raise(void *subject)
{
    const struct ledger *ledger = ((struct repayment *)subject)->ledger;
    return await_steady(ledger->run, text_format("the desired capacity of %s", ledger->group_name),
                        json_get(ledger->group, "DesiredCapacity"));
}

static struct progress close_loan(void *subject)
{
    struct repayment *repayment = subject;
    const struct error *error = reactivate_chosen_instance(repayment);
    if (error)
        return failed(error);
    long kept = instances_to_return(repayment->ledger);
    /* The loan stays open, so that a later request can go on. */
    if (kept > 0 && run_seconds_left(repayment->run) <= SECONDS_KEPT_FOR_CLOSING)
        return failed(error_new("ServiceTimeout left no time for %s: %s.", text_count(kept, "instance"),
                                repayment->why_the_rest_stay));
    if (kept > 0)
        run_warn(repayment->run, "%s of %s could not be given back: %s. Its desired capacity was %ld before.",
                 text_count(kept, "borrowed instance"), repayment->ledger->group_name,
                 repayment->why_the_rest_stay, repayment->ledger->own.base);
    return done_unless(ledger_close(repayment->ledger));
}

/* Each instance that is terminated starts this over, until none is owed or a phase gives up. */
/* clang-format off */
static const struct phase repayment_phases[] = {
    {"record-returns",     record_returns,             has_unrecorded_returns, .starts_over = true},
    {"read-cluster",       read_cluster,               NULL,                   .starts_over = true},
    {"withdraw-choice",    withdraw_choice,            has_lost_its_choice,    .starts_over = true},
    {"choose-instance",    choose_instance,            needs_a_choice,         .starts_over = true},
    {"settle-choice",      await_simultaneous_choices, may_yet_clash,          .starts_over = true},
    {"drain-instance",     drain_instance,             has_more_to_return,     .starts_over = true},
    {"terminate-instance", terminate_instance,         has_more_to_return,     .starts_over = true},
    {"await-late-raise",   await_late_raise,           seems_never_raised,     .starts_over = true},
    {"close-loan",         close_loan,                 NULL,                   .starts_over = true},
    {0},
};
/* clang-format on */
static const struct phase_table repayment_table = {"repaying", repayment_phases};

struct progress loan_repay(const struct ledger *ledger, struct service_ref service)
{
    const struct error *error = reactivate_forgotten_instance(ledger);
    if (error)
        return failed(error);
    struct repayment repayment = {.run = ledger->run,
                                  .state = repayment_state(ledger->run),
                                  .ledger = ledger,
                                  .cluster.service_ref = service};
    return phases_run(ledger->run, &repayment_table, &repayment);
}
