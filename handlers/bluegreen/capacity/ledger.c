#include "bluegreen/capacity/ledger.h"

#include "numbers.h"
#include "services/auto_scaling.h"
#include "state.h"

enum {
    /* Longer than for other changes: this run knows what to expect, and stops waiting once it shows. */
    SECONDS_FOR_A_WRITE_TO_SHOW = 60
};

struct ledger_state {
    const char *overwritten; /* the own tag as it was before this run's last write, until that write shows */
    long written_at;
    long shown_at;          /* when that write was first seen */
    const char *terminated; /* the instance that this run has last given back */
    long terminated_at;
};

static struct ledger_state *ledger_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("overwritten", struct ledger_state, overwritten),
        SAVED("writtenAt", struct ledger_state, written_at),
        SAVED("shownAt", struct ledger_state, shown_at),
        SAVED("terminated", struct ledger_state, terminated),
        SAVED("terminatedAt", struct ledger_state, terminated_at),
        {0},
    };
    return run_state(run, (struct saved_struct){"ledger", sizeof(struct ledger_state), fields});
}

static bool show_the_same(const cJSON *group, const cJSON *other)
{
    if (json_int(group, "DesiredCapacity") != json_int(other, "DesiredCapacity"))
        return false;
    return json_alike(json_get(group, "Tags"), json_get(other, "Tags"));
}

/* Any one read may be out of date. When two disagree, a third decides. */
static struct reply describe_group(struct aws *aws, const char *name)
{
    struct reply first = scaling_group_describe(aws, name);
    if (first.error)
        return first;
    struct reply second = scaling_group_describe(aws, name);
    if (second.error || show_the_same(first.body, second.body))
        return second;
    return scaling_group_describe(aws, name);
}

static const cJSON *own_tag(const struct ledger *ledger)
{
    return json_find(json_get(ledger->group, "Tags"), "Key", ledger->own.tag_key);
}

static const char *own_entry(const struct ledger *ledger)
{
    return text_format("%s: %s", ledger->group_name, json_text(own_tag(ledger), "Value"));
}

static bool shows_last_write(const struct ledger *ledger)
{
    struct ledger_state *state = ledger_state(ledger->run);
    if (!text_starts_with(state->overwritten, text_format("%s: ", ledger->group_name)))
        return true;
    if (text_equal(state->overwritten, own_entry(ledger)) &&
        run_may_wait(ledger->run, &state->written_at, SECONDS_FOR_A_WRITE_TO_SHOW))
        return false;
    state->overwritten = "";
    state->shown_at = run_now(ledger->run);
    return true;
}

/* In an older picture the desired capacity is one too high, which would go into the next loan's base. */
static bool shows_last_termination(const struct ledger *ledger)
{
    struct ledger_state *state = ledger_state(ledger->run);
    if (!*state->terminated ||
        !json_find(scaling_group_members(ledger->group), "InstanceId", state->terminated))
        return true;
    return !run_may_wait(ledger->run, &state->terminated_at, SECONDS_FOR_A_WRITE_TO_SHOW);
}

static bool names_a_departed_instance(const struct ledger *ledger, const struct loan *loan)
{
    return *loan->draining && !json_find(scaling_group_members(ledger->group), "InstanceId", loan->draining);
}

static void count_as_returned(struct loan *loan)
{
    loan->owed = larger_of(loan->owed - 1, 0);
    loan->draining = "";
}

/*
 * A tag is rewritten only some time after the instance that it names was terminated. Until then, that the
 * instance has left the group is what shows it. Two loans may name one instance, which repays only one.
 */
static void deduct_returned_instances(struct ledger *ledger)
{
    struct loan *own = &ledger->own;
    cJSON *counted = json_list();
    if (*own->draining && text_equal(own->draining, ledger_state(ledger->run)->terminated)) {
        json_push_text(counted, own->draining);
        count_as_returned(own);
    }
    for (int i = 0; i < ledger->other_count; i++) {
        struct loan *other = &ledger->others[i];
        if (!names_a_departed_instance(ledger, other) || json_has(counted, other->draining))
            continue;
        json_push_text(counted, other->draining);
        count_as_returned(other);
    }
    if (!names_a_departed_instance(ledger, own))
        return;
    /* An instance that Auto Scaling has replaced, or another borrower has returned, repays nothing. */
    if (ledger_desired_capacity(ledger) < ledger_needed_capacity(ledger))
        count_as_returned(own);
    own->draining = "";
}

struct progress ledger_read(struct run *run, const char *group_name, const char *borrower,
                            struct ledger *ledger)
{
    struct reply group = describe_group(run->aws, group_name);
    if (error_has_kind(group.error, ERROR_DENIED))
        return failed(
            error_explain(group.error, "Surge needs the provider stack's parameter AllowSurge=true."));
    if (group.error)
        return failed(group.error);

    const char *key = loan_tag_key(borrower);
    *ledger = (struct ledger){.run = run, .group_name = group_name, .group = group.body};
    ledger->own = loan_in_tag(json_find(json_get(group.body, "Tags"), "Key", key));
    ledger->own.tag_key = key;
    ledger->owed_on_tag = ledger->own.owed;
    json_each(tag, json_get(group.body, "Tags"))
        if (is_loan_tag(tag) && !json_is(tag, "Key", key) && ledger->other_count < MOST_LOANS)
            ledger->others[ledger->other_count++] = loan_in_tag(tag);

    if (!shows_last_write(ledger))
        return again("the tags of %s to show the loan", group_name);
    if (!shows_last_termination(ledger))
        return again("%s to show that an instance has been given back", group_name);
    deduct_returned_instances(ledger);
    return done();
}

struct progress ledger_confirm(const struct ledger *ledger)
{
    const struct error *error = aws_clear_to_write(ledger->run->aws);
    if (error)
        return failed(error);
    struct reply group = scaling_group_describe(ledger->run->aws, ledger->group_name);
    if (group.error || !show_the_same(group.body, ledger->group))
        return look_again_unless(group.error);
    return done();
}

bool ledger_has_settled(const struct ledger *ledger)
{
    long shown_at = larger_of(ledger->own.since, ledger_state(ledger->run)->shown_at);
    return run_now(ledger->run) - shown_at >= SECONDS_FOR_A_CHANGE_TO_SHOW;
}

static const struct error *note_write(const struct ledger *ledger, const struct error *error)
{
    if (error)
        return error;
    struct ledger_state *state = ledger_state(ledger->run);
    state->overwritten = own_entry(ledger);
    state->written_at = run_now(ledger->run);
    return NULL;
}

const struct error *ledger_write(const struct ledger *ledger, struct loan loan)
{
    const char *value = loan_tag_value(&loan);
    if (json_is(own_tag(ledger), "Value", value))
        return NULL;
    return note_write(ledger, scaling_group_tag(ledger->run->aws, ledger->group_name, loan.tag_key, value));
}

const struct error *ledger_close(const struct ledger *ledger)
{
    return note_write(ledger, scaling_group_untag(ledger->run->aws, ledger->group_name, ledger->own.tag_key));
}

void ledger_note_terminated(const struct ledger *ledger, const char *instance_id)
{
    ledger_state(ledger->run)->terminated = instance_id;
    ledger_state(ledger->run)->terminated_at = run_now(ledger->run);
}

long ledger_desired_capacity(const struct ledger *ledger)
{
    return json_int(ledger->group, "DesiredCapacity");
}

long ledger_owed_by_others(const struct ledger *ledger)
{
    long owed = 0;
    each_other_loan(other, ledger)
        owed += other->owed;
    return owed;
}

/* The capacity shows less while a loan awaits its raise, and more once somebody else has scaled out. */
long ledger_base(const struct ledger *ledger)
{
    long base = ledger_desired_capacity(ledger) - ledger->own.owed - ledger_owed_by_others(ledger);
    if (ledger->own.owed > 0)
        base = larger_of(base, ledger->own.base);
    each_other_loan(other, ledger)
        if (other->owed > 0 && loan_is_active(other, run_now(ledger->run)))
            base = larger_of(base, other->base);
    return base;
}

long ledger_needed_capacity(const struct ledger *ledger)
{
    return ledger_base(ledger) + ledger->own.owed + ledger_owed_by_others(ledger);
}

bool ledger_has_other_borrowers(const struct ledger *ledger)
{
    each_other_loan(other, ledger)
        if (other->owed > 0 && loan_is_active(other, run_now(ledger->run)))
            return true;
    return false;
}

bool ledger_has_other_loan_within(const struct ledger *ledger, long seconds)
{
    long now = run_now(ledger->run);
    each_other_loan(other, ledger)
        if (loan_is_active(other, now) && now - other->since < seconds)
            return true;
    return false;
}
