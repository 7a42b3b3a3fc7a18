#include "resources/service/job.h"

#include "resources/service/properties.h"
#include "services/service_writes.h"
#include "services/tags.h"
#include "state.h"

struct service_job service_job_begin_step(struct request *req)
{
    static const char *const arrivals[] = {"none", "created", "adopted", "found", NULL};
    static const struct saved_field fields[] = {
        SAVED_ENUM("arrival", struct service_state, arrival, arrivals),
        SAVED("arn", struct service_state, arn),
        SAVED("groupName", struct service_state, group_name),
        SAVED("refusedAt", struct service_state, refused_at),
        SAVED("misplacedAt", struct service_state, misplaced_at),
        SAVED("hasSentCreation", struct service_state, has_sent_creation),
        SAVED("isReleaseChecked", struct service_state, is_release_checked),
        SAVED("owesCount", struct service_state, owes_count),
        {0},
    };
    return (struct service_job){
        .req = req,
        .state = run_state(req->run, (struct saved_struct){"service", sizeof(struct service_state), fields}),
        .ref = service_of_properties(req->properties),
    };
}

struct service_ref service_in_id(const struct request *req)
{
    return service_in_arn(req->id, json_text(req->properties, "Cluster"));
}

bool is_replacement(const struct service_job *job)
{
    struct service_ref present = service_in_id(job->req);
    return *present.name && !same_service(present, job->ref);
}

cJSON *service_tags(const cJSON *service)
{
    return tags_from_list(json_get(service, "tags"));
}
