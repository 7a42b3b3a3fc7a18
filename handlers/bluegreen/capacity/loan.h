/*
 * The record of instances that are borrowed from an Auto Scaling group. It is a tag on that group, so that a
 * duplicate run borrows nothing twice and a later run can give back what a crash left. A stored format:
 *
 *   cfn-bluegreen:surge:<borrower> = "<since> <earlier capacity> <instances added> <instance being drained>"
 */
#pragma once

#include "bluegreen/capacity/spec.h"

struct loan {
    const char *group_name;
    const char *tag_key;
    const cJSON *group; /* as described; NULL when there is none */
    bool is_open;
    long since; /* seconds since the epoch */
    long base;
    long added;
    const char *draining; /* an instance's id, or "" */
};

CHECKED const struct error *loan_read(struct aws *aws, const struct capacity_spec *spec, struct loan *loan);
CHECKED const struct error *loan_write(struct aws *aws, const struct loan *loan);
CHECKED const struct error *loan_close(struct aws *aws, const struct loan *loan);

long loan_desired_capacity(const struct loan *loan);
/* How many of the group's instances others have borrowed. */
long loan_held_by_others(const struct loan *loan, long now);
/* Whether another borrower's loan on the same group goes first. */
bool loan_must_yield(const struct loan *loan, long now);
