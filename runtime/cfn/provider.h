/* The supervisor's side of a request: has the work done elsewhere, and answers whatever becomes of it. */
#pragma once

#include "base/invocation.h"

typedef struct work_report (*delegate)(const struct invocation *invocation, millis deadline);

/* The delegate's text is a printed verdict. */
struct invocation_result provider_serve(const struct platform *platform, delegate work,
                                        const struct invocation *invocation);
