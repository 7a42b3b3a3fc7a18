#include "bluegreen/capacity/repayment_context.h"

#include "bluegreen/capacity/repayment.h"
#include "bluegreen/capacity/return_clashes.h"
#include "state.h"

struct repayment_state *repayment_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("waitingSince", struct repayment_state, waiting_since),
        SAVED("chosen", struct repayment_state, chosen),
        SAVED("refused", struct repayment_state, refused),
        SAVED("leaving", struct repayment_state, leaving),
        SAVED("movesTasks", struct repayment_state, moves_tasks),
        SAVED("unlistedSince", struct repayment_state, unlisted_since),
        SAVED("drained", struct repayment_state, drained),
        SAVED("idle", struct repayment_state, idle),
        SAVED("idleSince", struct repayment_state, idle_since),
        SAVED("returned", struct repayment_state, returned),
        {0},
    };
    return run_state(run, (struct saved_struct){"repayment", sizeof(struct repayment_state), fields});
}

bool may_wait_for_instance(struct run *run, long limit_seconds)
{
    return run_seconds_since(run, &repayment_state(run)->waiting_since) < limit_seconds &&
           run_seconds_left(run) > SECONDS_KEPT_FOR_CLOSING;
}

struct progress keep_the_rest(struct repayment *repayment, const char *why)
{
    repayment->why_the_rest_stay = why;
    return done();
}

bool has_more_to_return(const void *subject)
{
    const struct repayment *repayment = subject;
    return instances_to_return(repayment->ledger) > 0 && !repayment->why_the_rest_stay;
}

const cJSON *chosen_instance(const struct repayment *repayment)
{
    if (!*repayment->ledger->own.draining)
        return NULL;
    return json_find(repayment->cluster.instances, "id", repayment->ledger->own.draining);
}
