#include "capacity/fit.h"

#include "text.h"

enum shortage {
    SHORT_OF_CPU,
    SHORT_OF_MEMORY,
    SHORT_OF_PORTS,
    SHORT_OF_DISTINCT_INSTANCES,
    SHORTAGES
};

static void add_fixed_ports(cJSON *ports, const cJSON *container, const char *mode)
{
    json_each(mapping, text_equal(mode, "awsvpc") ? NULL : json_get(container, "portMappings")) {
        long port = json_int(mapping, text_equal(mode, "host") ? "containerPort" : "hostPort");
        if (port > 0)
            json_push_text(ports,
                           text_format("%s/%ld", text_or(json_text(mapping, "protocol"), "tcp"), port));
    }
}

struct demand demand_of(const cJSON *task_definition, const cJSON *service)
{
    cJSON *ports = json_list();
    struct demand demand = {.ports = ports};
    json_each(container, json_get(task_definition, "containerDefinitions")) {
        long reserved = json_int(container, "memoryReservation");
        demand.cpu += json_int(container, "cpu");
        demand.memory += reserved > 0 ? reserved : json_int(container, "memory");
        add_fixed_ports(ports, container, json_text(task_definition, "networkMode"));
    }
    if (json_int(task_definition, "cpu") > 0)
        demand.cpu = json_int(task_definition, "cpu");
    if (json_int(task_definition, "memory") > 0)
        demand.memory = json_int(task_definition, "memory");
    demand.one_per_instance =
        json_find(json_get(service, "placementConstraints"), "type", "distinctInstance") != NULL;
    return demand;
}

static cJSON *resources_digest(const cJSON *resources)
{
    cJSON *digest = json_object();
    json_set_int(digest, "cpu", json_int(json_find(resources, "name", "CPU"), "integerValue"));
    json_set_int(digest, "memory", json_int(json_find(resources, "name", "MEMORY"), "integerValue"));
    /* Unlike the other two, these are what is taken. */
    struct buffer taken = {0};
    json_each(port, json_get(json_find(resources, "name", "PORTS"), "stringSetValue"))
        buffer_add(&taken, text_format(" tcp/%s ", json_text(port, "")));
    json_each(port, json_get(json_find(resources, "name", "PORTS_UDP"), "stringSetValue"))
        buffer_add(&taken, text_format(" udp/%s ", json_text(port, "")));
    json_set_text(digest, "ports", buffer_text(&taken));
    return digest;
}

cJSON *instance_digest(const cJSON *described)
{
    cJSON *digest = json_of("arn", json_text(described, "containerInstanceArn"), "id",
                            json_text(described, "ec2InstanceId"), "status", json_text(described, "status"),
                            "provider", json_text(described, "capacityProviderName"));
    json_set_flag(digest, "connected", json_flag(described, "agentConnected"));
    json_set_int(digest, "registeredAt", json_int(described, "registeredAt"));
    json_set_int(digest, "tasks",
                 json_int(described, "runningTasksCount") + json_int(described, "pendingTasksCount"));
    json_set(digest, "free", resources_digest(json_get(described, "remainingResources")));
    json_set(digest, "whole", resources_digest(json_get(described, "registeredResources")));
    return digest;
}

bool instance_takes_tasks(const cJSON *instance)
{
    return json_is(instance, "status", "ACTIVE") && json_flag(instance, "connected");
}

static long port_limit(const struct demand *demand, const cJSON *resources, long most)
{
    json_each(port, demand->ports)
        if (text_contains(json_text(resources, "ports"), text_format(" %s ", json_text(port, ""))))
            return 0;
    return json_is_empty(demand->ports) ? most : 1;
}

/* Also notes, in `short_of`, each thing that keeps the count that low. */
static long tasks_fitting(const struct demand *demand, const cJSON *resources, bool hosts, long most,
                          bool *short_of)
{
    const long limits[SHORTAGES] = {
        [SHORT_OF_CPU] = demand->cpu > 0 ? json_int(resources, "cpu") / demand->cpu : most,
        [SHORT_OF_MEMORY] = demand->memory > 0 ? json_int(resources, "memory") / demand->memory : most,
        [SHORT_OF_PORTS] = port_limit(demand, resources, most),
        [SHORT_OF_DISTINCT_INSTANCES] = demand->one_per_instance ? !hosts : most,
    };
    long fitting = most;
    for (int i = 0; i < SHORTAGES; i++)
        fitting = limits[i] < fitting ? limits[i] : fitting;
    for (int i = 0; short_of && fitting < most && i < SHORTAGES; i++)
        short_of[i] = short_of[i] || limits[i] == fitting;
    return fitting > 0 ? fitting : 0;
}

static const char *shortage_text(const struct demand *demand, const bool *short_of)
{
    const char *const names[SHORTAGES] = {
        text_format("CPU (%ld units a task)", demand->cpu),
        text_format("memory (%ld MiB a task)", demand->memory),
        text_format("free host ports (%s)", json_join(demand->ports, ", ")),
        "instances without a task of the service (distinctInstance)",
    };
    struct buffer text = {0};
    for (int i = 0; i < SHORTAGES; i++)
        if (short_of[i])
            buffer_add_item(&text, " and ", names[i]);
    return buffer_text(&text);
}

struct fit fit_count(const struct demand *demand, const cJSON *instances, long wanted)
{
    struct fit fit = {0};
    bool short_of[SHORTAGES] = {0};
    json_each(instance, instances) {
        long when_empty = tasks_fitting(demand, json_get(instance, "whole"), false, wanted, NULL);
        fit.per_new_instance = when_empty > fit.per_new_instance ? when_empty : fit.per_new_instance;
        if (instance_takes_tasks(instance))
            fit.tasks += tasks_fitting(demand, json_get(instance, "free"), json_flag(instance, "hosts"),
                                       wanted, short_of);
    }
    fit.shortage = shortage_text(demand, short_of);
    return fit;
}

long fit_more_instances(struct fit fit, long wanted)
{
    if (fit.tasks >= wanted || fit.per_new_instance == 0)
        return 0;
    return (wanted - fit.tasks + fit.per_new_instance - 1) / fit.per_new_instance;
}
