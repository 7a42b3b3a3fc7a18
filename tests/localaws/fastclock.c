/*
 * Preloaded into the dynamically linked bootstrap so that it lives on the harness's time.
 * The other half is clock.py, which sets these variables:
 *
 *   FASTCLOCK_OFFSET  a file holding how many nanoseconds the harness is ahead of real time
 *   FASTCLOCK_SOCKET  where a sleeper says when it wants to wake, and waits to be hung up on
 *   FASTCLOCK_ACTOR   the number by which the harness knows this process and its children
 *
 * Only CLOCK_REALTIME moves, so libcurl's timeouts and poll() stay on real time.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static const int64_t NANOSECONDS = 1000000000;

static const _Atomic int64_t *offset;
static struct sockaddr_un harness = {.sun_family = AF_UNIX};
static int64_t actor;

/* Carrying on in real time would look like a hang, so stop loudly. */
static _Noreturn void give_up(const char *what)
{
    perror(what);
    _exit(EXIT_FAILURE);
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value) {
        errno = EINVAL;
        give_up(name);
    }
    return value;
}

__attribute__((constructor)) static void join_the_harness(void)
{
    int file = open(setting("FASTCLOCK_OFFSET"), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        give_up("fastclock: open");
    void *mapping = mmap(NULL, sizeof *offset, PROT_READ, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED)
        give_up("fastclock: mmap");
    close(file);

    offset = mapping;
    actor = strtoll(setting("FASTCLOCK_ACTOR"), NULL, 10);
    (void)snprintf(harness.sun_path, sizeof harness.sun_path, "%s", setting("FASTCLOCK_SOCKET"));
}

static int64_t in_nanoseconds(const struct timespec *span)
{
    return (span->tv_sec * NANOSECONDS) + span->tv_nsec;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
EXPORTED int clock_gettime(clockid_t which, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, which, now);
    if (result != 0 || which != CLOCK_REALTIME || !offset)
        return result;

    int64_t simulated = in_nanoseconds(now) + atomic_load(offset);
    now->tv_sec = simulated / NANOSECONDS;
    now->tv_nsec = simulated % NANOSECONDS;
    return 0;
}

/* One connection for each sleep: it survives fork, and closes by itself if the sleeper is killed. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
EXPORTED int nanosleep(const struct timespec *duration, struct timespec *remaining)
{
    (void)remaining; /* The sleep is never cut short. */
    if (duration->tv_sec < 0 || duration->tv_nsec < 0 || duration->tv_nsec >= NANOSECONDS) {
        errno = EINVAL;
        return -1;
    }

    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t request[] = {actor, in_nanoseconds(&now) + in_nanoseconds(duration)};

    int line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (line < 0 || connect(line, (const struct sockaddr *)&harness, sizeof harness) != 0 ||
        send(line, request, sizeof request, MSG_NOSIGNAL) < 0)
        give_up("fastclock: reaching the harness");

    char nothing = 0;
    while (read(line, &nothing, 1) < 0 && errno == EINTR)
        continue;
    close(line);
    return 0;
}
