/* AWS takes a while to know of what has just been made or changed. These wait for that. */
#pragma once

#include "step.h"

/* Fails with CodeDeploy's refusal, but first waits a while if it may only mean that the role is new. */
CHECKED struct progress await_new_role(struct run *run, const struct error *refusal);
/* Turns a failure to find a listener or a rule into a wait, for as long as a new one may take to show. */
CHECKED struct progress await_new_route(struct run *run, struct progress progress);
/* Likewise for a certificate that the load balancer does not find. */
CHECKED struct progress await_new_certificate(struct run *run, struct progress progress);

/* Whether a change may be yet to show, and there is time to wait. `since` is a stopwatch in saved state. */
bool may_await_change(const struct run *run, long *since);
/*
 * For a read that is surprising, or on which something irreversible rests: it may be from before a change.
 * Done once every step has seen the same for 15 seconds, or time is running out. `what` tells one such read
 * from another, as in "the tags of ...". `seen` may be NULL.
 */
CHECKED struct progress await_steady(struct run *run, const char *what, const cJSON *seen);
CHECKED struct progress await_steady_tags(struct run *run, const char *arn, const cJSON *tags);

/*
 * For an id that AWS has given. One that is not found may be too new to show, and must not pass for one that
 * has ended. So the reply is an error that makes the step wait, and is empty only once await_steady is done.
 */
CHECKED struct reply named_deployment_describe(struct run *run, const char *id);
/*
 * For a resource that has just been described. If AWS refuses to list its tags, it may be too new for that
 * call, or deleted already. So the error makes the step wait, and is AWS's own only once await_steady is
 * done.
 */
CHECKED struct reply tags_read_patiently(struct run *run, const char *arn);
