#include "resources/common/letting_go.h"

#include "bluegreen/propagation.h"
#include "resources/common/ownership.h"
#include "services/arn.h"

bool may_have_been_taken_over(struct request *req)
{
    if (req->type != REQUEST_DELETE || !req->expects_cleanup)
        return false;
    return !request_ends_stack(req) && !request_reverts_create(req);
}

/* CreateListener returns the listener that exists, if that has the same settings. No other call does. */
static struct reply native_successor(struct request *req, const char *arn)
{
    if (!is_listener_arn(arn))
        return reply_of(NULL);
    return request_native_successor(req, arn);
}

static struct progress delete_or_release(struct request *req, const struct owned_kind *kind,
                                         struct reply found, const cJSON *properties)
{
    if (!found.body)
        return done_unless(found.error);
    const char *arn = kind->arn_of(req, found.body);
    struct reply tags = tags_read_patiently(req->run, arn);
    if (tags.error && kind->is_gone(req, found.body, tags.error))
        return done();
    if (tags.error)
        return failed(tags.error);
    bool may_delete = ownership_lets_request_delete(req, tags.body);
    const cJSON *released = ownership_released(tags.body, req->owner);
    if (!may_delete && json_alike(released, tags.body))
        return done();

    /* Neither disowning nor deleting what may have a new owner rests on one read. */
    struct progress progress = done();
    if (!may_delete || may_have_been_taken_over(req))
        progress = await_steady_tags(req->run, arn, tags.body);
    if (!is_done(progress))
        return progress;
    if (may_delete) {
        struct reply successor = native_successor(req, arn);
        if (successor.error)
            return failed(successor.error);
        if (!successor.body)
            return kind->remove(req, found.body, properties);
        run_warn(req->run, "The %s is left in place, since this update has given it to %s.", kind->noun,
                 json_text(successor.body, ""));
    }
    return done_unless(tags_write(req->aws, arn, tags.body, released));
}

struct progress let_go(struct request *req, const struct owned_kind *kind, struct reply found)
{
    return await_new_route(req->run, delete_or_release(req, kind, found, req->properties));
}

struct progress let_go_of_remains(struct request *req, const struct owned_kind *kind)
{
    if (!request_may_clear_remains(req))
        return done();
    return let_go(req, kind, kind->find_made_from(req, kind->details, req->properties));
}

struct progress let_go_of_failed_replacement(struct request *req, const struct owned_kind *kind,
                                             const char *present_arn)
{
    struct reply found = kind->find_made_from(req, kind->details, req->old_properties);
    if (found.body && text_equal(kind->arn_of(req, found.body), present_arn))
        return done();
    struct progress progress =
        await_new_route(req->run, delete_or_release(req, kind, found, req->old_properties));
    return rollback_may_skip(req, progress,
                             text_format("A %s that the failed update made may be left.", kind->noun));
}
