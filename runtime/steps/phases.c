#include "phases.h"

#include "state.h"

#define FINISHED "finished"

struct position {
    const char *phase;   /* where the last step stopped, or FINISHED */
    const char *undoing; /* the phase whose undo has begun */
    bool is_committed;
};

static struct position *position_in(struct run *run, const struct phase_table *table)
{
    static const struct saved_field fields[] = {
        SAVED("phase", struct position, phase),
        SAVED("undoing", struct position, undoing),
        SAVED("committed", struct position, is_committed),
        {0},
    };
    return run_state(run, (struct saved_struct){table->name, sizeof(struct position), fields});
}

/* The row's number, or -1. */
static int row_named(const struct phase_table *table, const char *name)
{
    for (int row = 0; table->phases[row].name; row++)
        if (text_equal(table->phases[row].name, name))
            return row;
    return -1;
}

static void enter(struct run *run, struct position *position, const struct phase *phase)
{
    if (!text_equal(position->phase, phase->name))
        run_note(run, "Phase %s", phase->name);
    position->phase = phase->name;
}

struct progress phases_run(struct run *run, const struct phase_table *table, void *subject)
{
    struct position *position = position_in(run, table);
    if (text_equal(position->phase, FINISHED))
        return done();

    int reached = row_named(table, position->phase);
    int row = 0;
    if (reached >= 0 && !table->phases[reached].starts_over)
        row = reached;

    for (; table->phases[row].name; row++) {
        const struct phase *phase = &table->phases[row];
        if (phase->commits)
            position->is_committed = true;
        if (phase->only_if && !phase->only_if(subject))
            continue;
        /* The phases that are passed again on every look would fill the log. */
        if (row > reached)
            enter(run, position, phase);
        struct progress progress = phase->run(subject);
        if (!is_done(progress)) {
            enter(run, position, phase);
            return progress;
        }
    }
    if (!table->phases[row - 1].starts_over)
        position->phase = FINISHED;
    return done();
}

static bool is_at_or_below_commit(const struct phase_table *table, int row)
{
    for (; row >= 0; row--)
        if (table->phases[row].commits)
            return true;
    return false;
}

static int last_row(const struct phase_table *table)
{
    int row = 0;
    while (table->phases[row + 1].name)
        row++;
    return row;
}

struct progress phases_undo(struct run *run, const struct phase_table *table, void *subject)
{
    struct position *position = position_in(run, table);
    int row = row_named(table, position->undoing);
    if (row < 0)
        row = last_row(table);

    for (; row >= 0; row--) {
        const struct phase *phase = &table->phases[row];
        if (!phase->undo || is_at_or_below_commit(table, row) != position->is_committed)
            continue;
        if (!text_equal(position->undoing, phase->name))
            run_note(run, "Undoing phase %s", phase->name);
        position->undoing = phase->name;
        struct progress progress = phase->undo(subject);
        if (!is_done(progress))
            return progress;
    }
    return done();
}
