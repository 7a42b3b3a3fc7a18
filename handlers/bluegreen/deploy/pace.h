/*
 * How often a running deployment is read: seldom while nothing is about to happen, and often when it is.
 *
 * Most polls are a glance, which is one call. A full look also reads the deployment and its stopped tasks.
 */
#pragma once

#include "step.h"

/* Whether a known interval is being sat out. Polls are then so rare that each is a look, and needs no glance.
 */
bool pace_is_slowest(struct run *run);
/* Takes in a glance at the new task set, as ECS describes it; NULL if it has none. */
void pace_note_glance(struct run *run, const cJSON *task_set);
/* Whether it is time for a full look, or a glance has called for one. */
bool pace_is_look_due(struct run *run);
/* Says when the current wait should end, in seconds since the epoch. */
void pace_expect(struct run *run, long time);

/* The wait after a full look. The text completes "waiting for ...". */
CHECKED struct progress pace_after_look(struct run *run, const char *waiting_for);
/* The wait after a glance that showed nothing new. */
CHECKED struct progress pace_after_glance(struct run *run);
/* What the last full look was waiting for, or "". */
const char *pace_waiting_for(struct run *run);
