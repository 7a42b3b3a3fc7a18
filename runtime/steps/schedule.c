#include "steps/schedule.h"

millis poll_pause(long poll)
{
    millis pause = 200;
    for (; poll > 0 && pause < SECONDS(4); poll--)
        pause += pause / 2;
    return millis_min(pause, SECONDS(4));
}
