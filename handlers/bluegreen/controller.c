#include "bluegreen/controller.h"

#include "bluegreen/codedeploy_shift.h"

static const struct controller controllers[] = {
    {.name = "CODE_DEPLOY", .await_no_shift = codedeploy_await_no_shift},
};

const struct controller *controller_of(const cJSON *service)
{
    for (size_t i = 0; i < COUNT_OF(controllers); i++)
        if (json_is(service, "deploymentController.type", controllers[i].name))
            return &controllers[i];
    return NULL;
}
