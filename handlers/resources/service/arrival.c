#include "resources/service/arrival.h"

#include "bluegreen/how_to.h"
#include "bluegreen/propagation.h"
#include "resources/common/ownership.h"
#include "resources/service/replacement.h"
#include "services/service_writes.h"

struct progress find_service(void *subject)
{
    struct service_job *job = subject;
    struct reply found = service_describe_in_full(job->req->aws, job->ref);
    if (json_is(found.body, "status", "DRAINING"))
        return again("the earlier service %s to finish draining", service_title(job->ref));
    job->described = found.body;
    job->is_missing = reply_is_empty(found);
    job->tags = service_tags(found.body);
    job->state->arn = json_text(found.body, "serviceArn");
    /* A rollback that may not read the service must still find out whether a release is to be taken back. */
    return rollback_may_skip(job->req, done_unless(found.error),
                             "The rollback left the service's settings as they are.");
}

static const char *misfit_for_adoption(const cJSON *service)
{
    const char *controller = text_or(json_text(service, "deploymentController.type"), "ECS");
    if (!text_equal(controller, "CODE_DEPLOY"))
        return text_format(
            "it has the %s deployment controller, and not CODE_DEPLOY; see " HOW_TO_LEAVE_ROLLING,
            controller);
    if (!*service_in_arn(json_text(service, "serviceArn"), "").cluster)
        return "its ARN has the old form without the cluster's name, so ECS cannot tag it as this resource's";
    return NULL;
}

/* One that an earlier update replaced and retained, or failed to finish. It may run any release at all. */
static bool is_left_from_earlier_update(const struct service_job *job)
{
    if (!is_replacement(job) || !is_owned_by(job->tags, job->req->owner))
        return false;
    if (was_replaced(job->tags))
        return true;
    return !was_adopted(job->tags) && !was_made_by(job->tags, job->req);
}

/* What an earlier update left has to be adopted, as if the resource had released it. */
static const cJSON *tags_that_count(const struct service_job *job)
{
    if (is_left_from_earlier_update(job))
        return ownership_released(job->tags, job->req->owner);
    return job->tags;
}

cJSON *service_wanted_tags(const struct service_job *job)
{
    return without_replacement_mark(ownership_tags(job->req, tags_that_count(job)));
}

static enum arrival arrival_of(const struct service_job *job)
{
    const struct request *req = job->req;
    /* An Update that makes a missing service again gets the ARN that it had before. */
    if (text_equal(job->state->arn, req->id) && !job->state->has_sent_creation)
        return ARRIVAL_NONE;
    if (!is_owned_by(tags_that_count(job), req->owner))
        return ARRIVAL_ADOPTED;
    if (was_made_by(job->tags, req) && !was_adopted(job->tags))
        return ARRIVAL_CREATED;
    if (json_flag(req->properties, "AdoptExisting"))
        return ARRIVAL_ADOPTED;
    return ARRIVAL_FOUND;
}

struct progress check_owner(void *subject)
{
    struct service_job *job = subject;
    struct request *req = job->req;
    struct reply tags = ownership_note_found(req, job->state->arn, job->tags);
    if (tags.error)
        return failed(tags.error);
    job->tags = tags.body;

    /* The tags may be from before it changed hands. */
    if (!is_owned_by(job->tags, req->owner)) {
        struct progress progress = await_steady_tags(req->run, job->state->arn, job->tags);
        if (!is_done(progress))
            return progress;
    }
    const char *what = text_format("Service %s", service_title(job->ref));
    const struct error *objection =
        ownership_objection(req, tags_that_count(job), what, misfit_for_adoption(job->described));
    if (objection)
        return failed(objection);
    if (job->state->arrival == ARRIVAL_NONE)
        job->state->arrival = arrival_of(job);
    return done();
}
