/* What a deployment on EC2 is to do when its new tasks do not fit beside the old ones. */
#pragma once

#include "bluegreen/findings.h"
#include "services/ecs.h"

struct capacity_spec {
    enum check_mode check;             /* what too little room does, when nothing may be borrowed */
    const char *scaling_group;         /* the Auto Scaling group to borrow instances from, or "" */
    const char *earlier_scaling_group; /* optional: another that the borrower may still owe instances to */
    const char *borrower;              /* whose loan it is */
    struct service_ref service; /* optional: whom the loan was for, even if the deployment group is gone */
    long most_instances;        /* that may be borrowed */

    /* It takes room that others have long left unused, and is tried even if the room may not be counted. */
    bool is_urgent;
    const char *how_to_raise_max_size; /* completes "raise it to 5 ..." */
};
