/* Which deployment group a request is about. */
#pragma once

#include "handler.h"

struct group_identity {
    const char *name;
    const cJSON *group; /* as described; NULL when it is yet to be made */
    const struct error *error;
};

/* The explicit name, or the derived one, which is a stored format: it is the physical id. */
const char *group_name_for(const struct request *req, const cJSON *properties);
bool group_could_have_name(const char *text);
bool group_names_service(const cJSON *group, const cJSON *properties);

/* For a Create or an Update. A name other than the request's id is a replacement. */
struct group_identity group_identify(struct request *req);
/* The application's group for the properties' service, whatever its name; NULL when there is none. */
CHECKED struct reply group_of_service(struct request *req, const cJSON *properties);
