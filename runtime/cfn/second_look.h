/*
 * Any read of AWS may be a few seconds old. Steps look before they write, so the remedy for every type is to
 * run them once more, after a pause, wherever one old read could have decided the answer.
 */
#pragma once

#include "cfn/context.h"

/* Runs one of the type's steps. Its refusal, or its end, may come back as a wait. */
CHECKED struct progress with_second_look(struct context *context, step run_step);
