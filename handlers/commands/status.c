/* status: what is live, where the traffic goes, and what is wrong. */
#include <stdlib.h>
#include <string.h>

#include "arena_alloc.h"
#include "commands/commands.h"
#include "commands/inspect.h"
#include "commands/render.h"
#include "commands/report.h"

enum {
    SERVICES_BETWEEN_NOTES = 10
};

static int urgency(const cJSON *report)
{
    if (report_fails(report))
        return 2;
    return json_is(report, "Verdict", "Warn");
}

static int worst_first(const void *left, const void *right)
{
    const cJSON *one = *(cJSON *const *)left;
    const cJSON *other = *(cJSON *const *)right;
    if (urgency(one) != urgency(other))
        return urgency(other) - urgency(one);
    return strcmp(json_text(one, "Service"), json_text(other, "Service"));
}

static struct reply report_on_all(const struct command_request *request, struct survey *survey)
{
    size_t total = (size_t)json_count(survey->services, "");
    cJSON **reports = arena_alloc(total * sizeof(cJSON *));
    size_t count = 0;
    json_each(service, survey->services) {
        if (total > SERVICES_BETWEEN_NOTES && count % SERVICES_BETWEEN_NOTES == 0)
            run_note(request->run, "Read %zu of %zu services", count, total);
        struct inspection inspection;
        const struct error *error = inspect(survey, service, &inspection);
        if (error)
            return reply_error(error);
        reports[count++] = service_report(request, &inspection);
    }

    qsort(reports, count, sizeof(cJSON *), worst_first);
    cJSON *list = json_list();
    for (size_t i = 0; i < count; i++)
        json_push(list, reports[i]);
    return reply_of(list);
}

static struct progress status(struct command_request *request)
{
    struct survey survey;
    const struct error *error = survey_read(request, &survey);
    if (error)
        return failed(error);
    struct reply reports = report_on_all(request, &survey);
    if (reports.error)
        return failed(reports.error);

    const cJSON *worst = json_first(reports.body);
    request->report = reports.body;
    if (survey.is_of_one_service)
        request->report = worst;
    if (report_fails(worst))
        request->exit_status = EXIT_STATUS_FAILING;
    return done();
}

const struct command status_command = {.name = "status", .step = status, .render = render_status};
