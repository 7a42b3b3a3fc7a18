/* What a deployment's steps remember. It travels in the hand-over, so the names are a stored format. */
#pragma once

/* Before the deployment exists. */
#define IN_THE_WAY "inTheWay"               /* the id of the deployment that is being waited for */
#define RESTING "resting"                   /* what is waited for between two costly looks */
#define LOOKED_AT "lookedAt"                /* when the last of those was */
#define LAST_SEEN "lastSeen"                /* a deployment that CodeDeploy may not list yet */
#define VETTED "vetted"                     /* the checks have passed, and only room is awaited */
#define REFUSED_ONCE "refusedOnce"          /* a check has failed, and is being confirmed */
#define MAY_HAVE_LAUNCHED "mayHaveLaunched" /* CreateDeployment has been sent */

/* Once it does. watch.c owns what is inside. */
#define WATCHED "watched"
#define DEPLOYED "deployed" /* WaitFor is met, or no deployment was needed */

/* Stopwatches. */
#define UNPLACED_AT "unplacedAt"
#define TRAFFIC_MOVED_AT "trafficMovedAt"
#define UNPROMOTED_AT "unpromotedAt"
#define STILL_LIVE_AT "stillLiveAt"

/* In undo. */
#define DIAGNOSED "diagnosed"
#define ABANDONED "abandoned" /* "stopped", or "left" for the stack's rollback to judge */
