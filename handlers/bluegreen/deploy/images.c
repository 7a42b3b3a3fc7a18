#include "bluegreen/deploy/images.h"

#include "bluegreen/deploy/lineage.h"
#include "bluegreen/live_images.h"
#include "services/deployment.h"
#include "services/task_definition.h"
#include "state.h"

struct images_state {
    /* The last answer, which holds for as long as the same task definition is live. */
    const char *live;
    const char *to_deploy;
    bool has_superseded;
};

static struct images_state *images_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("live", struct images_state, live),
        SAVED("toDeploy", struct images_state, to_deploy),
        SAVED("superseded", struct images_state, has_superseded),
        {0},
    };
    return run_state(run, (struct saved_struct){"images", sizeof(struct images_state), fields});
}

void images_note_superseded(struct run *run)
{
    images_state(run)->has_superseded = true;
}

static struct reply definition_deployed_by(struct deploy *deploy, const cJSON *deployment)
{
    struct reply revision =
        deployment_revision(deploy->run->aws, deploy->spec->group.application, deployment_id(deployment));
    struct appspec appspec;
    if (!appspec_parse(revision_content(revision.body), &appspec))
        return reply_error(revision.error);
    return reply_of(json_string(appspec.release.task_definition));
}

static struct reply find_images_to_keep(struct deploy *deploy, struct image_sources sources)
{
    struct reply kept = images_to_keep(deploy->run->aws, sources);
    bool tries_again = deploy->spec->tries_again || images_state(deploy->run)->has_superseded;
    if (json_is_empty(kept.body) || !tries_again)
        return kept;

    struct reply attempt = release_that_was_rolled_back(deploy);
    if (attempt.error)
        return attempt;
    if (!attempt.body)
        return kept;
    struct reply attempted = definition_deployed_by(deploy, attempt.body);
    if (attempted.error)
        return attempted;
    sources.attempted = json_text(attempted.body, "");
    sources.attempt_replaced = marker_replaced_definition(marker_of(attempt.body), sources.live);
    return images_to_keep(deploy->run->aws, sources);
}

static struct reply replace_with_warning(struct deploy *deploy, struct image_sources sources)
{
    struct reply kept = find_images_to_keep(deploy, sources);
    if (error_is_lasting(kept.error))
        run_warn(deploy->run, "The live images could not be compared with the template's. %s",
                 kept.error->message);
    else if (kept.error)
        return kept;
    if (!json_is_empty(kept.body))
        run_warn(
            deploy->run,
            "This deployment replaces a live image that the update did not change: %s. Set LiveImages: Keep "
            "to keep such images, or Replace to accept this.",
            kept_images_summary(kept.body));
    return reply_of(json_string(sources.wanted));
}

static struct reply keep(struct deploy *deploy, struct image_sources sources)
{
    struct reply kept = find_images_to_keep(deploy, sources);
    if (error_is_lasting(kept.error))
        return reply_error(error_explain(kept.error,
                                         "It cannot be told which live images to keep. LiveImages: "
                                         "Replace would deploy the template's."));
    if (kept.error)
        return kept;
    if (json_is_empty(kept.body))
        return reply_of(json_string(sources.wanted));
    /* The update that failed may have been meant to change them, and it left no deployment to tell by. */
    if (deploy->spec->when == DEPLOY_IF_UNFINISHED)
        return reply_error(
            error_new("This update repeats one that failed, so it cannot be told which images that one "
                      "changed: %s. To deploy the template's, set LiveImages: Replace and a new ForceToken.",
                      kept_images_summary(kept.body)));
    /* Whoever forces a deployment may be expecting the template's images. */
    if (deploy->spec->tries_again)
        run_warn(deploy->run,
                 "ForceToken keeps the live images: %s. To deploy the template's, set LiveImages: "
                 "Replace and another ForceToken.",
                 kept_images_summary(kept.body));
    return definition_with_images(deploy->run, sources.wanted, kept.body);
}

/* What an earlier deployment of this very release had chosen, or NULL. */
static struct reply definition_tried_before(struct deploy *deploy)
{
    if (deploy->spec->when != DEPLOY_IF_UNFINISHED)
        return reply_of(NULL);
    struct reply attempt = release_that_was_rolled_back(deploy);
    if (!text_equal(marker_of(attempt.body).to, deploy->spec->marker.to))
        return reply_error(attempt.error);
    return definition_deployed_by(deploy, attempt.body);
}

static struct reply choose_definition(struct deploy *deploy, struct image_sources sources)
{
    struct reply tried = definition_tried_before(deploy);
    if (!reply_is_empty(tried))
        return tried;
    if (deploy->spec->live_images == IMAGES_KEEP)
        return keep(deploy, sources);
    return replace_with_warning(deploy, sources);
}

struct progress keep_live_images(void *subject)
{
    struct deploy *deploy = subject;
    struct images_state *state = images_state(deploy->run);
    struct image_sources sources = {
        .wanted = deploy->appspec.release.task_definition,
        .earlier = deploy->spec->earlier_task_definition,
        .live = release_in_service(deploy->target.pair.service).task_definition,
    };
    if (!*state->to_deploy || !text_equal(state->live, sources.live)) {
        struct reply chosen = choose_definition(deploy, sources);
        if (chosen.error)
            return failed(chosen.error);
        state->live = sources.live;
        state->to_deploy = json_text(chosen.body, "");
    }
    deploy->appspec.release.task_definition = state->to_deploy;
    return done();
}
