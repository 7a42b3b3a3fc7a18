/*
 * Reads a hand-over payload of version 1, so that a request can outlast an upgrade of the function. That
 * version kept the state of all modules as loose keys in one object, and had no phases.
 */
#include "handler.h"

/*
 * Where each key has gone. Those that are left out only timed a pause of a few seconds: deniedAt, returnWait
 * and returnLookedAt.
 */
static const struct {
    const char *old_path;
    const char *module;
    const char *field;
} moves[] = {
    {"Stack", "stack", "phase"},
    {"StackUpdated", "stack", "updated"},
    {"StackChecked", "stack", "checked"},

    {"State.written", "traffic", "written"},
    {"State.StopDeployment", "control", "stopped"},
    {"State.READY_WAIT", "control", "approved"},
    {"State.TERMINATION_WAIT", "control", "waitEnded"},
    {"State.roleRefusedAt", "propagation", "roleRefusedAt"},
    {"State.unseenAt", "propagation", "routeMissedAt"},

    {"State.inTheWay", "launch", "blocker"},
    {"State.resting", "launch", "waitingFor"},
    {"State.lookedAt", "launch", "lookedAt"},
    {"State.lastSeen", "launch", "lastSeen"},
    {"State.stillLiveAt", "launch", "stillLiveAt"},
    {"State.vetted", "launch", "checked"},
    {"State.mayHaveLaunched", "launch", "mayHaveCreated"},

    {"State.watched.id", "watch", "id"},
    {"State.watched.service.ClusterName", "watch", "cluster"},
    {"State.watched.service.ServiceName", "watch", "service"},
    {"State.watched.grace", "watch", "graceSeconds"},
    {"State.watched.terminationWait", "watch", "terminationSeconds"},
    {"State.watched.green", "watch", "green"},
    {"State.watched.stoppedTasks", "watch", "stoppedTasks"},
    {"State.watched.tasksHidden", "watch", "tasksHidden"},
    {"State.watched.newGroup", "watch", "newGroup"},
    {"State.watched.desired", "watch", "desiredCount"},
    {"State.watched.cutShort", "watch", "endedWaitEarly"},
    {"State.promised", "watch", "expectsRoom"},
    {"State.unplacedAt", "watch", "unplacedAt"},
    {"State.trafficMovedAt", "watch", "trafficMovedAt"},
    {"State.unpromotedAt", "watch", "unpromotedAt"},

    {"State.diagnosed", "abandon", "diagnosed"},
    {"State.abandoned", "abandon", "decision"},
    /* In a Delete, this key named the deployment that it had stopped. Nothing else reads the field. */
    {"State.inTheWay", "abandon", "stoppedId"},

    {"State.borrowed", "borrow", "borrowed"},
    {"State.drainingAt", "borrow", "oldTasksSeenAt"},
    {"State.joiningSince", "borrow", "joiningSince"},
    {"State.returningSince", "repayment", "waitingSince"},
    {"State.chosen", "repayment", "chosen"},
    {"State.refusedToTerminate", "repayment", "refused"},
    {"State.returned", "repayment", "returned"},

    {"State.checked", "group", "checked"},

    {"State.leftOld", "association", "leftOld"},
    {"State.claimed", "association", "claimed"},
    {"State.letGo", "association", "letGo"},
    {"State.heldAt", "association", "blockedAt"},

    {"State.created", "route", "created"},
    {"State.adopting", "route", "adopting"},
    {"State.converged", "route", "updated"},

    {"State.added", "registration", "added"},
    {"State.displaced", "registration", "displaced"},
    {"State.refused", "registration", "refused"},
    {"State.refusedAt", "registration", "refusedAt"},
    {"State.committed", "registering", "committed"},

    {"State.deployed", "deploy", "committed"},
};

/* A deployment's stage was implied by which keys there were. Before it exists, every phase starts over. */
static const char *deploy_phase(const cJSON *old)
{
    if (json_flag(old, "deployed") && json_flag(old, "givenBack"))
        return "finished";
    if (json_flag(old, "deployed"))
        return "return-instances";
    if (json_flag(old, "watched.healthy"))
        return "await-termination";
    if (json_get(old, "watched.newGroup"))
        return "await-health";
    if (json_get(old, "watched"))
        return "await-shift";
    return NULL;
}

static void set_field(cJSON *state, const char *module, const char *field, const cJSON *value)
{
    if (!value)
        return;
    if (!json_get(state, module))
        json_set(state, module, json_object());
    json_set(json_edit(state, module), field, value);
}

cJSON *hand_over_from_version_1(const cJSON *payload)
{
    cJSON *migrated = json_copy(payload);
    cJSON *state = json_set(migrated, "State", json_object());
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        set_field(state, moves[i].module, moves[i].field, json_get(payload, moves[i].old_path));

    /* Version 1 kept only this of its stack's picture. It is enough to tell an older one. */
    set_field(
        state, "stack", "newest",
        json_of("StackStatus", "UPDATE_IN_PROGRESS", "LastUpdatedTime", json_text(payload, "StackUpdated")));

    const cJSON *old = json_get(payload, "State");
    if (deploy_phase(old))
        set_field(state, "deploy", "phase", json_string(deploy_phase(old)));
    return migrated;
}
