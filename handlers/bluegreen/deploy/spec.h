/* All that there is to say about a deployment before it begins. A rollback is just another spec. */
#pragma once

#include "bluegreen/appspec.h"
#include "bluegreen/capacity/spec.h"
#include "bluegreen/marker.h"
#include "services/deployment_group.h"

enum deploy_when {
    DEPLOY_NEVER,        /* only instances that are still borrowed are given back */
    DEPLOY_IF_DIFFERENT, /* from what is live once no other deployment is under way */
    DEPLOY_ALWAYS,
    /* The owner has asked for this release before. It is deployed only if that attempt came to nothing. */
    DEPLOY_IF_UNFINISHED,
    /* Takes back the owner's deployments that led from marker.to to marker.from. */
    DEPLOY_TO_REVERT,
};

enum wait_for {
    WAIT_FOR_TRAFFIC_SHIFTED, /* and for the new targets to be healthy */
    WAIT_FOR_SUCCEEDED,       /* which comes after the termination wait */
    WAIT_FOR_NONE,
};

/* What becomes of a live image that somebody else released, when the spec's own image has not changed. */
enum live_images {
    IMAGES_REPLACE,
    IMAGES_REPLACE_WITH_WARNING,
    IMAGES_KEEP,
};

struct deploy_spec {
    struct group_ref group;
    /* Says whose the deployment is. The owner is never empty, or every unmarked one would look like ours. */
    struct marker marker;
    /* Owners that start with this may be its own earlier names. Their termination waits are not sat out. */
    const char *owner_prefix;
    const char *description;

    enum deploy_when when;
    /* What it leaves out stays as it is live. To revert, it is used only where the past is not on record. */
    struct appspec appspec;
    struct release reverted; /* what the deployment that is to be taken back had asked for */
    /* ECS reports the version that LATEST stood for, so LATEST is no difference unless this is set. */
    bool leaves_fixed_platform_version;

    enum live_images live_images;
    /* What the owner had asked for before. It shows which images are meant to change. */
    const char *earlier_task_definition;
    bool tries_again; /* an image that the owner's rolled-back release was replacing is not kept */

    const char *config_name; /* "" for the group's */
    bool ignores_alarms;
    bool approves_itself;
    bool fails_if_group_is_busy; /* with somebody else's deployment, rather than waiting for it */

    enum check_mode preflight;
    struct capacity_spec capacity;
    enum wait_for wait_for;
    /* Until wait_for is met. With 0 it gets all the time there is, and is tried even if it may not fit. */
    long timeout_minutes;
    long max_failed_tasks; /* 0 for no limit */
};

/* Whether the spec's release differs from what the service runs. */
bool spec_would_change(const struct deploy_spec *spec, const cJSON *service);
