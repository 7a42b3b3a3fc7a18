/* Wires the parts together: Lambda's loop, the supervisor and its worker, the resource types and the
 * commands. */
#include <signal.h>
#include <stdlib.h>
#ifdef STATIC_LAYER
#include <nss.h>
#endif

#include "base/arena.h"
#include "base/http.h"
#include "cfn/engine.h"
#include "cfn/provider.h"
#include "cli/invoke.h"
#include "command_line.h"
#include "lambda/runtime_api.h"
#include "lambda/supervisor.h"

static const char *work(const struct invocation *invocation)
{
    if (invocation_is_command(invocation))
        return invoke_command(&real_platform, invocation);
    return verdict_print(engine_run(&real_platform, resource_types, invocation));
}

static struct supervisor supervisor = {.work = work};

static struct work_report delegate_to_worker(const struct invocation *invocation, millis deadline)
{
    return supervisor_run(&supervisor, invocation, deadline);
}

static const char *serve_command(const struct invocation *invocation)
{
    struct work_report report = delegate_to_worker(invocation, invoke_deadline(invocation));
    if (!report.text)
        return invoke_failure(text_format("The provider's worker %s.", report.mishap));
    return report.text;
}

static struct invocation_result serve(const struct invocation *invocation)
{
    if (invocation_is_command(invocation))
        return (struct invocation_result){.response = serve_command(invocation)};
    return provider_serve(&real_platform, delegate_to_worker, invocation);
}

int main(int argc, char **argv)
{
    arena_init();
#ifdef STATIC_LAYER
    /* These two are built in. Any other source would make glibc load the host's own, mismatched modules. */
    __nss_configure_lookup("hosts", "files dns");
#endif
    (void)signal(SIGPIPE, SIG_IGN);
    http_init();

    const char *runtime_api = text_or(getenv("AWS_LAMBDA_RUNTIME_API"), NULL);
    if (argc > 1 || !runtime_api)
        return command_line_run(argc - 1, argv + 1);
    runtime_api_serve(runtime_api, serve);
    supervisor_stop(&supervisor);
    return EXIT_FAILURE;
}
