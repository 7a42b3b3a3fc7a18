#include "base/platform.h"

#include <errno.h>
#include <sys/random.h>
#include <time.h>

#include "base/http.h"

static millis wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return SECONDS(now.tv_sec) + now.tv_nsec / 1000000;
}

static void pause_for(millis duration)
{
    struct timespec left = {.tv_sec = duration / 1000, .tv_nsec = duration % 1000 * 1000000};
    while (duration > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static struct http_response send_outward(const struct http_request *request)
{
    /* Lambda drops idle connections without a word, and libcurl's clock may not see a freeze. */
    const millis longest_idle = SECONDS(30);
    static struct http_client client;
    static millis last_used;

    if (wall_clock() - last_used > longest_idle)
        http_disconnect(&client);
    struct http_response response = http_send(&client, request);
    last_used = wall_clock();
    return response;
}

const struct platform real_platform = {send_outward, wall_clock, pause_for};

millis random_between(millis least, millis most)
{
    uint16_t chance = 0;
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) != sizeof chance)
        chance = UINT16_MAX;
    return least + (most - least) * chance / UINT16_MAX;
}

millis backoff(int retry)
{
    millis ceiling = millis_min((millis)100 << (retry < 10 ? retry : 10), SECONDS(20));
    return random_between(ceiling / 2, ceiling);
}
