#include "bluegreen/capacity/loan.h"

#include <string.h>

#include "services/tags.h"

#define LOAN_TAG OUR_TAG("surge:")
#define RESERVATION "room="

enum {
    LONGEST_LOAN = 3600,      /* no run lasts longer, so an older loan is one that was never closed */
    LONGEST_RESERVATION = 120 /* by then the tasks are placed, and the cluster itself shows them */
};

const char *loan_tag_key(const char *borrower)
{
    return text_format(LOAN_TAG "%s", borrower);
}

bool is_loan_tag(const cJSON *tag)
{
    return text_starts_with(json_text(tag, "Key"), LOAN_TAG);
}

static long number_at(const char *text, char separator, int field)
{
    return json_int(json_string(text_field(text, separator, field)), "");
}

struct loan loan_in_tag(const cJSON *tag)
{
    const char *value = json_text(tag, "Value");
    struct loan loan = {
        .tag_key = json_text(tag, "Key"),
        .is_open = tag != NULL,
        .since = number_at(value, ' ', 0),
        .base = number_at(value, ' ', 1),
        .owed = number_at(value, ' ', 2),
        .draining = text_field(value, ' ', 3),
    };
    if (text_starts_with(loan.draining, RESERVATION)) {
        loan.reserved_percent = number_at(loan.draining, '=', 1);
        loan.draining = "";
    }
    return loan;
}

const char *loan_tag_value(const struct loan *loan)
{
    if (loan->reserved_percent > 0)
        return text_format("%ld %ld 0 " RESERVATION "%ld", loan->since, loan->base, loan->reserved_percent);
    return text_trim(text_format("%ld %ld %ld %s", loan->since, loan->base, loan->owed, loan->draining));
}

bool loan_is_active(const struct loan *loan, long now)
{
    if (loan->reserved_percent > 0)
        return now - loan->since <= LONGEST_RESERVATION;
    return loan->owed > 0 && now - loan->since <= LONGEST_LOAN;
}

/* The keys decide between two loans of the same second, so that both borrowers agree. */
bool loan_goes_before(const struct loan *one, const struct loan *other)
{
    if (!other->is_open)
        return true;
    if (one->since != other->since)
        return one->since < other->since;
    return strcmp(one->tag_key, other->tag_key) < 0;
}
