/* repair: points at the live group the routes that send traffic to the idle one, and changes nothing else. */
#include "bluegreen/agreement.h"
#include "bluegreen/traffic.h"
#include "commands/commands.h"
#include "commands/inspect.h"
#include "commands/plan.h"
#include "commands/render.h"
#include "commands/report.h"
#include "services/forward.h"
#include "services/routes.h"
#include "state.h"

#define CHANGED_AGAIN "Somebody else has changed a route again since it was written."

enum {
    MOST_CORRECTIONS = 2,
    SECONDS_FOR_A_WRITE_TO_SHOW = 20
};

struct repair_state {
    const char *application; /* once found, which spares the later steps the search */
    cJSON *planned;          /* each route as it was before any write, with its NewWeights */
    cJSON *tried;            /* the addresses whose write AWS has taken, or has refused for good */
    const char *failure;     /* why AWS refused one */
    long corrections;        /* of writes that did not stand */
    long waiting_since;
};

struct repair {
    struct command_request *request;
    struct repair_state *state;
    struct inspection inspection;
    const cJSON *wrong_routes; /* as they were read in this step */
};

static struct repair_state *repair_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("application", struct repair_state, application),
        SAVED("planned", struct repair_state, planned),
        SAVED("tried", struct repair_state, tried),
        SAVED("failure", struct repair_state, failure),
        SAVED("corrections", struct repair_state, corrections),
        SAVED("since", struct repair_state, waiting_since),
        {0},
    };
    return run_state(run, (struct saved_struct){"repair", sizeof(struct repair_state), fields});
}

static const struct error *look(struct repair *repair)
{
    struct command_request narrowed = *repair->request;
    narrowed.application = text_or(narrowed.application, repair->state->application);
    struct survey survey;
    const struct error *error = survey_read(&narrowed, &survey);
    if (!error)
        error = inspect(&survey, json_first(survey.services), &repair->inspection);
    if (error)
        return error;
    repair->state->application = json_text(repair->inspection.group, "applicationName");
    repair->wrong_routes = routes_to_repair(&repair->inspection);
    return NULL;
}

static bool is_still_wrong(const struct repair *repair, const char *address)
{
    json_each(route, repair->wrong_routes)
        if (text_equal(route_address(route), address))
            return true;
    return false;
}

static struct progress finish(struct repair *repair, const char *outcome, const char *reason,
                              enum exit_status exit_status)
{
    cJSON *report = service_report(repair->request, &repair->inspection);
    json_set_text(report, "Outcome", outcome);
    json_set_text(report, "Reason", reason);
    json_each_editable(planned, json_set(report, "Repairs", repair->state->planned))
        json_set_flag(planned, "IsDone", !is_still_wrong(repair, json_text(planned, "Arn")));
    repair->request->report = report;
    repair->request->exit_status = exit_status;
    return done();
}

static struct progress finish_with_nothing_wrong(struct repair *repair)
{
    if (!json_is_empty(repair->state->planned))
        return finish(repair, "Repaired", NULL, EXIT_STATUS_OK);
    bool has_failure = *findings_summary(&repair->inspection.findings, SEVERITY_FAIL);
    if (has_failure && !repair->request->yes)
        return finish(repair, "NothingToRepair", NULL, EXIT_STATUS_FAILING);
    return finish(repair, "NothingToRepair", NULL, EXIT_STATUS_OK);
}

static void add_to_plan(struct repair *repair)
{
    json_each(route, repair->wrong_routes) {
        if (json_find(repair->state->planned, "Arn", route_address(route)))
            continue;
        cJSON *planned = json_push(repair->state->planned, route_report(&repair->inspection, route));
        json_set(planned, "NewWeights", weights_report(repaired_actions(&repair->inspection, route)));
    }
}

/* One route that AWS will not let us write is no reason to leave the others failing. */
static struct progress write_route(struct repair *repair, const cJSON *route)
{
    struct route_write write = {route_address(route), .seen = route_actions(route),
                                .actions = repaired_actions(&repair->inspection, route)};
    struct progress progress = traffic_write(repair->request->run, &repair->inspection.pair, write);
    if (error_is_lasting(progress.error))
        repair->state->failure = progress.error->message;
    /* AWS refuses a second group beside a sticky one. The live group alone at least ends the outage. */
    if (error_has_kind(progress.error, ERROR_FINAL) && json_count(forward_entries(write.seen), "") == 1) {
        write.actions = actions_sent_to_live(&repair->inspection.pair, write.seen, false);
        if (!json_alike(write.actions, repaired_actions(&repair->inspection, route)))
            progress = traffic_write(repair->request->run, &repair->inspection.pair, write);
    }
    if (!is_done(progress) && !error_is_lasting(progress.error))
        return progress;
    json_push_text(repair->state->tried, route_address(route));
    return done();
}

/* Every route that is still wrong has been tried. A read may lag, but none is written twice. */
static struct progress await_writes(struct repair *repair)
{
    struct repair_state *state = repair->state;
    if (*state->failure)
        return finish(repair, "Unfinished", state->failure, EXIT_STATUS_FAILING);
    if (run_may_wait(repair->request->run, &state->waiting_since, SECONDS_FOR_A_WRITE_TO_SHOW))
        return again("the load balancer to show what was written");
    return finish(repair, "Unfinished", CHANGED_AGAIN, EXIT_STATUS_FAILING);
}

static struct progress write_routes(struct repair *repair)
{
    long tried_before = json_count(repair->state->tried, "");
    json_each(route, repair->wrong_routes) {
        if (json_has(repair->state->tried, route_address(route)))
            continue;
        struct progress progress = write_route(repair, route);
        if (!is_done(progress))
            return progress;
    }
    if (json_count(repair->state->tried, "") > tried_before)
        return look_again();
    return await_writes(repair);
}

static struct progress repair_step(struct command_request *request)
{
    struct repair repair = {.request = request, .state = repair_state(request->run)};
    const struct error *error = look(&repair);
    if (error)
        return failed(error);
    /* Whoever keeps writing a route back is not fought over it. */
    if (repair.state->corrections >= MOST_CORRECTIONS && !json_is_empty(repair.wrong_routes))
        return finish(&repair, "Unfinished", CHANGED_AGAIN, EXIT_STATUS_FAILING);
    struct progress progress = traffic_confirm(request->run, &repair.inspection.pair);
    if (progress.kind == PROGRESS_CHANGED)
        repair.state->corrections++;
    if (error_is_lasting(progress.error))
        return finish(&repair, "Unfinished", progress.error->message, EXIT_STATUS_FAILING);
    if (!is_done(progress))
        return progress;

    bool has_begun = !json_is_empty(repair.state->planned);
    const char *refusal = repair_refusal(&repair.inspection, has_begun);
    if (refusal && json_is_empty(repair.state->tried))
        return finish(&repair, "Refused", refusal, EXIT_STATUS_FAILING);
    if (json_is_empty(repair.wrong_routes))
        return finish_with_nothing_wrong(&repair);
    if (refusal)
        return finish(&repair, "Unfinished", refusal, EXIT_STATUS_FAILING);

    progress = await_agreement(request->run, &repair.inspection.pair);
    if (!is_done(progress))
        return progress;
    add_to_plan(&repair);
    if (!request->yes)
        return finish(&repair, "Planned", NULL, EXIT_STATUS_FAILING);
    return write_routes(&repair);
}

const struct command repair_command = {
    .name = "repair", .needs_service = true, .may_write = true, .step = repair_step, .render = render_repair};
