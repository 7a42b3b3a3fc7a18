#include "bluegreen/capacity/loan.h"

#include <string.h>

#include "services/auto_scaling.h"
#include "services/tags.h"

#define LOAN_TAG OUR_TAG("surge:")

/* No run lasts longer, so an older loan is one that was never closed. */
enum {
    LONGEST_LOAN = 3600
};

static long number_at(const char *value, int field)
{
    return json_int(json_string(text_field(value, ' ', field)), "");
}

static struct loan loan_in_tag(const cJSON *tag)
{
    const char *value = json_text(tag, "Value");
    return (struct loan){
        .tag_key = json_text(tag, "Key"),
        .is_open = tag != NULL,
        .since = number_at(value, 0),
        .base = number_at(value, 1),
        .added = number_at(value, 2),
        .draining = text_field(value, ' ', 3),
    };
}

const struct error *loan_read(struct aws *aws, const struct capacity_spec *spec, struct loan *loan)
{
    const char *key = text_format(LOAN_TAG "%s", spec->borrower);
    struct reply group = scaling_group_describe(aws, spec->scaling_group);
    *loan = loan_in_tag(json_find(json_get(group.body, "Tags"), "Key", key));
    loan->group_name = spec->scaling_group;
    loan->tag_key = key;
    loan->group = group.body;
    if (error_has_kind(group.error, ERROR_DENIED))
        return error_explain(group.error, "Surge needs the provider stack's parameter AllowSurge=true.");
    return group.error;
}

const struct error *loan_write(struct aws *aws, const struct loan *loan)
{
    const char *value = text_format("%ld %ld %ld %s", loan->since, loan->base, loan->added, loan->draining);
    return scaling_group_tag(aws, loan->group_name, loan->tag_key, text_trim(value));
}

const struct error *loan_close(struct aws *aws, const struct loan *loan)
{
    return scaling_group_untag(aws, loan->group_name, loan->tag_key);
}

long loan_desired_capacity(const struct loan *loan)
{
    return json_int(loan->group, "DesiredCapacity");
}

static bool is_anothers(const struct loan *other, const struct loan *own, long now)
{
    if (!text_starts_with(other->tag_key, LOAN_TAG) || text_equal(other->tag_key, own->tag_key))
        return false;
    return other->since + LONGEST_LOAN >= now;
}

long loan_held_by_others(const struct loan *loan, long now)
{
    long instances = 0;
    json_each(tag, json_get(loan->group, "Tags")) {
        struct loan other = loan_in_tag(tag);
        if (is_anothers(&other, loan, now))
            instances += other.added;
    }
    return instances;
}

/* The keys decide between two loans of the same second, so that both borrowers agree. */
static bool goes_before(const struct loan *one, const struct loan *other)
{
    if (!other->is_open)
        return true;
    if (one->since != other->since)
        return one->since < other->since;
    return strcmp(one->tag_key, other->tag_key) < 0;
}

bool loan_must_yield(const struct loan *loan, long now)
{
    json_each(tag, json_get(loan->group, "Tags")) {
        struct loan other = loan_in_tag(tag);
        if (is_anothers(&other, loan, now) && goes_before(&other, loan))
            return true;
    }
    return false;
}
