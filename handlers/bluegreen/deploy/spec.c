#include "bluegreen/deploy/spec.h"

bool spec_would_change(const struct deploy_spec *spec, const cJSON *service)
{
    struct release release = spec->appspec.release;
    if (text_equal_any_case(release.platform_version, "LATEST") && !spec->leaves_fixed_platform_version)
        release.platform_version = "";
    return release_differs(release, release_in_service(service));
}
