#include "bluegreen/deploy/old_group.h"

#include "bluegreen/propagation.h"
#include "services/forward.h"
#include "services/routes.h"

enum {
    SECONDS_FOR_THE_SHIFT_TO_SHOW = 60 /* generous, since the old tasks serve meanwhile */
};

static const char *old_group(const struct watch_state *watch)
{
    json_each(group, watch->pair)
        if (!text_equal(json_text(group, ""), watch->new_group))
            return json_text(group, "");
    return "";
}

struct progress check_old_group_is_idle(struct deploy *deploy)
{
    const struct watch_state *watch = deploy->watch;
    /* It is the pre-flight check of the production routes once more, so the same property overrides it. */
    bool is_overridden = deploy->spec->preflight == CHECK_OFF || deploy->spec->preflight == CHECK_WARN;
    if (is_overridden || !*watch->listener)
        return done();
    if (run_now(deploy->run) - watch->traffic_moved_at < SECONDS_FOR_THE_SHIFT_TO_SHOW)
        return done();
    struct reply routes = routes_unless_gone(deploy->run->aws, watch->listener);
    if (routes.error)
        return done_unless(downgrade_denial_to_warning(deploy->run, routes.error));

    cJSON *titles = json_list();
    json_each(route, routes.body)
        if (forward_weight(route_actions(route), old_group(watch)) > 0)
            json_push_text(titles, route_title(route));
    if (json_is_empty(titles))
        return done();
    struct progress progress = await_steady(deploy->run, "the production routes", titles);
    if (!is_done(progress))
        return progress;
    return failed(error_new("Since deployment %s moved the traffic, somebody has sent it back to %s, whose "
                            "tasks were to end: %s.",
                            watch->id, target_group_name(old_group(watch)), json_join(titles, "; ")));
}
