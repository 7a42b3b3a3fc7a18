/* The pages that messages point at, when the way out takes several stack updates. Tests play their steps. */
#pragma once

#define HOW_TO_ADOPT "docs/how-to/move-a-native-stack.md"
#define HOW_TO_LEAVE_ROLLING "docs/how-to/move-a-rolling-service.md"
#define HOW_TO_REPLACE_GROUPS "docs/how-to/replace-the-target-groups.md"
#define HOW_TO_REPLACE_SERVICE "docs/how-to/move-to-another-load-balancer.md"
#define HOW_TO_PASS_AN_ALARM "docs/how-to/release-during-an-alarm.md"
