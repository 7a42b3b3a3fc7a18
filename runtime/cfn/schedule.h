/* How a request's time is shared out. What is kept back shrinks with the time there is. */
#pragma once

#include "base/invocation.h"
#include "cfn/event.h"

/* Lambda drops the 17th or so invocation of a chain without a word, and SNS counts as one. */
enum {
    MOST_INVOCATIONS = 14
};

struct schedule {
    /* Of the whole request, and the same in each of its invocations. */
    int hop; /* hand-overs so far */
    millis started;
    millis ends;
    bool is_cut_short; /* by the function's timeout, which allows less than ServiceTimeout does */

    millis give_up;        /* waiting stops, and undoing begins */
    millis undo_ends;      /* undoing stops too */
    millis longest_outage; /* that a wait sits out */

    /* Of this invocation. */
    millis hand_over;      /* no step starts after this; never, if the request ends first */
    millis calls_end;      /* a step's AWS calls end */
    millis hand_over_ends; /* so does the call that hands over */
    millis worker_ends;    /* the worker is killed, which leaves the rest for the answer */
};

struct schedule schedule_of(const struct event *event, const struct invocation *invocation);
/* The pause before the given poll, counted from 0. */
millis poll_pause(long poll);
