#include "bluegreen/capacity/return_clashes.h"

#include <string.h>

#include "numbers.h"

enum {
    SECONDS_FOR_A_RAISE = 120 /* after a loan was recorded */
};

long instances_to_return(const struct ledger *ledger)
{
    long above_base = ledger_desired_capacity(ledger) - ledger->own.base;
    /* The instances of a loan that was left long ago may have been removed by hand. */
    if (!loan_is_active(&ledger->own, run_now(ledger->run)))
        above_base -= ledger_owed_by_others(ledger);
    return smaller_of(ledger->own.owed, above_base);
}

static bool is_returning(const struct ledger *ledger, const struct loan *loan)
{
    return *loan->draining && loan_is_active(loan, run_now(ledger->run));
}

const cJSON *instances_others_return(const struct ledger *ledger)
{
    cJSON *ids = json_list();
    each_other_loan(other, ledger)
        if (is_returning(ledger, other))
            json_push_text(ids, other->draining);
    return ids;
}

bool choice_must_yield(const struct ledger *ledger, bool needs_room)
{
    each_other_loan(other, ledger) {
        if (!is_returning(ledger, other) || strcmp(other->tag_key, ledger->own.tag_key) > 0)
            continue;
        if (needs_room || text_equal(other->draining, ledger->own.draining))
            return true;
    }
    return false;
}

bool capacity_is_about_to_be_raised(const struct ledger *ledger)
{
    if (ledger_desired_capacity(ledger) >= ledger_needed_capacity(ledger))
        return false;
    return ledger_has_other_loan_within(ledger, SECONDS_FOR_A_RAISE);
}
