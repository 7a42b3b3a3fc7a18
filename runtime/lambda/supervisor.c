#include "lambda/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/log.h"
#include "base/secrets.h"

#define NO_DEADLINE INT64_MAX

/* The socket between the two processes. It carries messages: a length, then that many bytes. */
struct channel {
    int socket;
    millis deadline;
    bool timed_out;
};

static bool wait_until_ready(struct channel *channel, short event)
{
    for (;;) {
        millis left = channel->deadline - real_platform.now();
        int timeout =
            channel->deadline == NO_DEADLINE ? -1 : (int)millis_min(left < 0 ? 0 : left, SECONDS(60));
        if (poll(&(struct pollfd){.fd = channel->socket, .events = event}, 1, timeout) > 0)
            return true;
        channel->timed_out = left <= 0;
        if (channel->timed_out)
            return false;
    }
}

static bool transfer(struct channel *channel, short direction, char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t moved = direction == POLLIN
                            ? recv(channel->socket, bytes, length, MSG_DONTWAIT)
                            : send(channel->socket, bytes, length, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0) {
            bytes += moved;
            length -= (size_t)moved;
        } else if (moved == 0 || (errno != EAGAIN && errno != EINTR) ||
                   !wait_until_ready(channel, direction)) {
            return false;
        }
    }
    return true;
}

static bool send_message(struct channel *channel, const char *bytes, size_t length)
{
    return transfer(channel, POLLOUT, (char *)&length, sizeof length) &&
           transfer(channel, POLLOUT, (char *)bytes, length);
}

static const char *receive_message(struct channel *channel, size_t *length)
{
    if (!transfer(channel, POLLIN, (char *)length, sizeof *length) || *length > HTTP_REPLY_LIMIT)
        return NULL;
    char *bytes = arena_alloc(*length + 1);
    return transfer(channel, POLLIN, bytes, *length) ? bytes : NULL;
}

static bool send_invocation(struct channel *channel, const struct invocation *invocation)
{
    cJSON *facts = json_of("request", invocation->request_id, "function", invocation->function_arn, "trace",
                           invocation->trace_id);
    json_set_int(facts, "started", invocation->started);
    json_set_int(facts, "deadline", invocation->deadline);
    const char *header = json_print(facts);
    return send_message(channel, header, strlen(header)) &&
           send_message(channel, invocation->payload, invocation->length);
}

static bool receive_invocation(struct channel *channel, struct invocation *invocation)
{
    size_t length = 0;
    const char *header = receive_message(channel, &length);
    const char *payload = header ? receive_message(channel, &length) : NULL;
    if (!payload)
        return false;

    const cJSON *facts = cJSON_Parse(header);
    *invocation = (struct invocation){
        .request_id = json_text(facts, "request"),
        .function_arn = json_text(facts, "function"),
        .trace_id = json_text(facts, "trace"),
        .started = json_int(facts, "started"),
        .deadline = json_int(facts, "deadline"),
        .payload = payload,
        .length = length,
    };
    return true;
}

static _Noreturn void be_the_worker(const struct supervisor *supervisor, int socket)
{
    /*
     * A worker must never go on changing things once nobody is left to answer for it. Lambda refuses this
     * call, which does no harm: it ends every process when the runtime exits.
     */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct channel channel = {.socket = socket, .deadline = NO_DEADLINE};
    struct arena_mark mark = arena_mark();
    for (struct invocation invocation; receive_invocation(&channel, &invocation); arena_release(mark)) {
        secrets_forget();
        log_set_request_id(invocation.request_id);
        const char *text = supervisor->work(&invocation);
        if (!send_message(&channel, text, strlen(text)))
            break;
    }
    _exit(0);
}

static bool start_worker(struct supervisor *supervisor)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    pid_t worker = fork();
    if (worker == 0) {
        close(ends[0]);
        be_the_worker(supervisor, ends[1]);
    }
    close(ends[1]);
    if (worker < 0) {
        close(ends[0]);
        return false;
    }
    supervisor->worker = worker;
    supervisor->channel = ends[0];
    return true;
}

/* Returns the worker's wait status. */
static int end_worker(struct supervisor *supervisor)
{
    int status = 0;
    kill(supervisor->worker, SIGKILL);
    waitpid(supervisor->worker, &status, 0);
    close(supervisor->channel);
    supervisor->worker = 0;
    return status;
}

void supervisor_stop(struct supervisor *supervisor)
{
    if (supervisor->worker)
        end_worker(supervisor);
}

static const char *describe_end(int status)
{
    if (!WIFSIGNALED(status))
        return text_format("exited with status %d", WEXITSTATUS(status));
    int signal = WTERMSIG(status);
    return text_format("was killed by signal %d (%s%s)", signal, strsignal(signal),
                       signal == SIGKILL ? "; perhaps the function ran out of memory" : "");
}

struct work_report supervisor_run(struct supervisor *supervisor, const struct invocation *invocation,
                                  millis deadline)
{
    /* An idle worker says nothing, so a readable channel means that it died between invocations. */
    if (supervisor->worker && poll(&(struct pollfd){.fd = supervisor->channel, .events = POLLIN}, 1, 0) > 0)
        end_worker(supervisor);
    if (!supervisor->worker && !start_worker(supervisor))
        return (struct work_report){.mishap = text_format("could not be started (%s)", strerror(errno))};

    struct channel channel = {.socket = supervisor->channel, .deadline = deadline};
    size_t length = 0;
    const char *text = send_invocation(&channel, invocation) ? receive_message(&channel, &length) : NULL;
    if (text)
        return (struct work_report){.text = text};

    int status = end_worker(supervisor);
    return (struct work_report){.mishap = channel.timed_out ? "was still busy at the deadline and was stopped"
                                                            : describe_end(status)};
}
