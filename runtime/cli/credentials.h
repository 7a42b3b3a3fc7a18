/*
 * The credentials and the region of somebody at a terminal. Profiles, single sign-on and roles are left to
 * the AWS CLI, which is asked for whatever the options and the environment do not say.
 */
#pragma once

#include "aws/client.h"

/* `region` and `profile` are the options, or "". */
CHECKED const struct error *aws_of_person(const struct platform *platform, const char *region,
                                          const char *profile, struct aws *aws);
