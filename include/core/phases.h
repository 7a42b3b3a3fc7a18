/* A state machine as a table. A step runs the phases in order, until one of them waits or fails. */
#pragma once

#include "step.h"

/* Each function gets the subject that was given to phases_run. */
struct phase {
    const char *name; /* goes to the log, and is a stored format */
    struct progress (*run)(void *subject);
    /* Optional. The phase is skipped unless this holds. */
    bool (*only_if)(const void *subject);
    /* Optional. It looks before it writes, so it is run whether or not its phase was reached. */
    struct progress (*undo)(void *subject);
    /* The next step begins at the top rather than here, because what the earlier phases saw may change. */
    bool starts_over;
    /* Once the work has come this far, the phases above are no longer undone. */
    bool commits;
};

struct phase_table {
    const char *name;           /* under which its position is saved */
    const struct phase *phases; /* ends with an empty row */
};

/* Done after the last phase. It then stays done, unless that phase starts over. */
CHECKED struct progress phases_run(struct run *run, const struct phase_table *table, void *subject);
/* Runs each `undo`, from the bottom up: those above the phase that commits, or else those from it on. */
CHECKED struct progress phases_undo(struct run *run, const struct phase_table *table, void *subject);
