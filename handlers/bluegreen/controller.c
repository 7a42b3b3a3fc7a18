#include "bluegreen/controller.h"

#include "bluegreen/codedeploy_controller.h"
#include "bluegreen/ecs_controller.h"

static const struct controller *const controllers[] = {&codedeploy_controller, &ecs_controller};

const struct controller *controller_of(const cJSON *service)
{
    for (size_t i = 0; i < COUNT_OF(controllers); i++)
        if (controllers[i]->runs(service))
            return controllers[i];
    return NULL;
}
