/*
 * The record of instances that are borrowed from an Auto Scaling group. It is a tag on that group, so that a
 * duplicate event borrows nothing twice and a rollback can give back what a crash left. A stored format:
 *
 *   cfn-bluegreen:surge:<owner> = "<since> <earlier capacity> <instances added> <instance being drained>"
 */
#pragma once

#include "handler.h"

struct loan {
    const char *group_name;
    const cJSON *group; /* as described; NULL when there is none */
    bool is_open;
    long since; /* seconds since the epoch */
    long base;
    long added;
    const char *draining; /* an instance's id, or "" */
};

CHECKED const struct error *loan_read(struct request *req, const char *group_name, struct loan *loan);
CHECKED const struct error *loan_write(struct request *req, const struct loan *loan);
CHECKED const struct error *loan_close(struct request *req, const struct loan *loan);
CHECKED const struct error *loan_set_capacity(struct request *req, const struct loan *loan, long desired);

/* One step of giving the instances back. Done once the loan is closed. */
CHECKED struct progress loan_repay(struct request *req, const struct loan *loan,
                                   const cJSON *service_reference);

long loan_desired_capacity(const struct loan *loan);
/* The group's instances that are not on their way out. */
cJSON *loan_members(const struct loan *loan);
/* How many of the group's instances other resources have borrowed. */
long loan_held_by_others(const struct request *req, const struct loan *loan);
/* Whether another resource's loan on the same group goes first. */
bool loan_must_yield(const struct request *req, const struct loan *loan);
