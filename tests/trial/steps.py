"""The story: each step, and what must be true after it.

The images are three different web servers, so the Server header of each answer shows which one is live.
"""

from dataclasses import dataclass, field, replace

REGISTRY = "public.ecr.aws/docker/library/"
HTTPD, NGINX, CADDY = "httpd:2.4", "nginx:stable", "caddy:2"
SERVER_HEADERS = {HTTPD: "Apache", NGINX: "nginx", CADDY: "Caddy"}
EXITS_AT_ONCE = "busybox:1.36"


@dataclass(frozen=True)
class State:
    colour: str
    image: str
    tasks: int
    log_level: str

    def __str__(self) -> str:
        return (
            f"Traffic goes to {self.colour}: {self.tasks} tasks of {self.image}, LOG_LEVEL={self.log_level}"
        )


@dataclass(frozen=True)
class Step:
    title: str
    state: State
    parameters: dict[str, str] = field(default_factory=dict)
    """What the step changes in the stack. Without any, a pipeline releases the state's image."""
    status: str = "UPDATE_COMPLETE"


CREATE = Step(
    f"Create the stack, with the image {HTTPD}",
    State("blue", HTTPD, tasks=2, log_level="info"),
    {"Image": REGISTRY + HTTPD},
    "CREATE_COMPLETE",
)
RELEASE = Step(
    f"Change the image to {NGINX}. The stack update deploys it blue/green",
    replace(CREATE.state, colour="green", image=NGINX),
    {"Image": REGISTRY + NGINX},
)
EDIT_LISTENERS = Step(
    "Edit both listeners. The template still names blue, and traffic must stay on green",
    RELEASE.state,
    {"FrameOptions": "DENY", "TestPort": "8081"},
)
SCALE = Step(
    "Change the count to 3. That needs no deployment",
    replace(EDIT_LISTENERS.state, tasks=3),
    {"DesiredCount": "3"},
)
PIPELINE = Step(
    f"A pipeline releases {CADDY}, without the stack",
    replace(SCALE.state, colour="blue", image=CADDY),
)
EDIT_SETTING = Step(
    f"Change LOG_LEVEL. The template still says {NGINX}, and the pipeline's image must stay",
    replace(PIPELINE.state, colour="green", log_level="debug"),
    {"LogLevel": "debug"},
)
BAD_RELEASE = Step(
    f"Change the image to {EXITS_AT_ONCE}, which exits at once. The update must fail and say why",
    EDIT_SETTING.state,
    {"Image": REGISTRY + EXITS_AT_ONCE},
    "UPDATE_ROLLBACK_COMPLETE",
)

STEPS = [CREATE, RELEASE, EDIT_LISTENERS, SCALE, PIPELINE, EDIT_SETTING, BAD_RELEASE]
