#include "step.h"

struct progress done(void)
{
    return (struct progress){.kind = PROGRESS_DONE};
}

struct progress failed(const struct error *error)
{
    return (struct progress){.kind = PROGRESS_FAILED, .error = error};
}

struct progress done_unless(const struct error *error)
{
    if (error)
        return failed(error);
    return done();
}

struct progress again(const char *waiting_for, ...)
{
    va_list arguments;
    va_start(arguments, waiting_for);
    struct progress progress = {.kind = PROGRESS_WAITING,
                                .waiting_for = text_vformat(waiting_for, arguments)};
    va_end(arguments);
    return progress;
}

struct progress with_pause(struct progress progress, long seconds)
{
    return with_pause_millis(progress, 1000 * seconds);
}

struct progress with_pause_millis(struct progress progress, long milliseconds)
{
    if (is_waiting(progress) && milliseconds > progress.pause_millis)
        progress.pause_millis = milliseconds;
    return progress;
}

struct progress look_again(void)
{
    return (struct progress){.kind = PROGRESS_CHANGED};
}

struct progress look_again_unless(const struct error *error)
{
    if (error)
        return failed(error);
    return look_again();
}
