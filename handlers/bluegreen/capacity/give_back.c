#include "bluegreen/capacity/give_back.h"

#include "bluegreen/capacity/borrow.h"
#include "bluegreen/capacity/repayment.h"
#include "bluegreen/capacity/repayment_drain.h"
#include "numbers.h"

enum {
    SECONDS_BETWEEN_LOOKS = 15
};

static struct progress repay_any_loan(struct ledger *ledger, const struct capacity_spec *spec,
                                      const char *scaling_group, struct group_ref group_ref)
{
    struct run *run = ledger->run;
    if (capacity_is_borrowed(run))
        run_outlast_denials(run);
    struct progress progress = ledger_read(run, scaling_group, spec->borrower, ledger);
    /* A provider that may not read the group cannot have borrowed from it. */
    if (error_has_kind(progress.error, ERROR_DENIED) && !capacity_is_borrowed(run))
        return done();
    if (!is_done(progress))
        return progress;
    if (!ledger->own.is_open)
        return done_unless(reactivate_forgotten_instance(ledger));

    /* Instances that stay cost money, and nothing says when the next chance to return them will come. */
    run_outlast_denials(run);
    if (spec->service.name)
        return loan_repay(ledger, spec->service);
    struct reply group = deployment_group_describe(run->aws, group_ref);
    if (group.error)
        return failed(group.error);
    return loan_repay(ledger, group_service(group.body));
}

static const char *outlook(const struct capacity_spec *spec, const char *scaling_group)
{
    if (text_equal(scaling_group, spec->scaling_group))
        return "any edit of this resource tries again, so do not lower the desired capacity";
    return "no later event tries again, since Capacity no longer names that group";
}

static struct progress give_back_to(struct run *run, const struct capacity_spec *spec,
                                    const char *scaling_group, struct group_ref group)
{
    if (!*scaling_group)
        return done();
    struct ledger ledger = {.run = run};
    struct progress progress = repay_any_loan(&ledger, spec, scaling_group, group);
    if (error_has_kind(progress.error, ERROR_UNAVAILABLE) && repayment_may_wait(run))
        progress = again("AWS to answer, so that instances can be given back");

    /* The request may only have misjudged its stack, and then has to begin again. */
    if (error_has_kind(progress.error, ERROR_CANCELLED))
        return progress;
    if (progress.error && !error_calls_for_another_look(progress.error)) {
        reactivate_on_giving_up(&ledger);
        run_warn(run, "Instances borrowed from %s may not have been given back; %s. %s", scaling_group,
                 outlook(spec, scaling_group), progress.error->message);
        return done();
    }
    long until_closing = run_seconds_left(run) - SECONDS_KEPT_FOR_CLOSING;
    return with_pause(progress, smaller_of(SECONDS_BETWEEN_LOOKS, until_closing));
}

static const char *earlier_group(const struct capacity_spec *spec)
{
    return text_or(spec->earlier_scaling_group, "");
}

bool capacity_may_be_owed(const struct capacity_spec *spec)
{
    return *spec->scaling_group || *earlier_group(spec);
}

struct progress capacity_give_back(struct run *run, const struct capacity_spec *spec, struct group_ref group)
{
    struct progress progress = give_back_to(run, spec, spec->scaling_group, group);
    if (!is_done(progress) || text_equal(earlier_group(spec), spec->scaling_group))
        return progress;
    return give_back_to(run, spec, earlier_group(spec), group);
}
