#include "steps/schedule.h"

enum {
    POLLS_IN_TWO_MINUTES = 35
};

millis poll_pause(long poll)
{
    /* What has taken so long, such as somebody else's canary, is not about to end. */
    if (poll >= POLLS_IN_TWO_MINUTES)
        return SECONDS(12);
    millis pause = 200;
    for (; poll > 0 && pause < SECONDS(4); poll--)
        pause += pause / 2;
    return millis_min(pause, SECONDS(4));
}
