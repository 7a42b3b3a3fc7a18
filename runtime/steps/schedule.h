/* How the time for a piece of work is shared out. */
#pragma once

#include "base/platform.h"

#define NEVER INT64_MAX

struct schedule {
    /* Of the whole work, and the same in each process that takes a part of it. */
    int hop; /* hand-overs so far */
    millis started;
    millis ends;
    bool is_cut_short; /* by the function's timeout, which allows less time than was asked for */

    millis give_up;        /* waiting stops, and undoing begins */
    millis undo_ends;      /* undoing stops too */
    millis longest_outage; /* that a wait sits out */

    /* Of this process. */
    millis hand_over;      /* no step starts after this; NEVER, if the work ends first */
    millis calls_end;      /* a step's AWS calls end */
    millis hand_over_ends; /* so does the call that hands over */
    millis worker_ends;    /* the worker is killed, which leaves the rest for the answer */
};

/* The pause before the given poll, counted from 0. */
millis poll_pause(long poll);
