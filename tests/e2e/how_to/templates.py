"""The templates that readers start from, and the edits that several pages ask for."""

from e2e.deployment.releases import edited
from e2e.how_to.reader import OURS, ref, replaced, with_attributes
from localaws.account import EXAMPLES
from localaws.stack.template import Json, load_template

PAIR = ("BlueTargetGroup", "GreenTargetGroup")
LISTENERS = ("ProductionListener", "TestListener")
MOVED = (*LISTENERS, "Service", "DeploymentGroup")
NATIVE_TYPES = {
    "Custom::BlueGreenListener": "AWS::ElasticLoadBalancingV2::Listener",
    "Custom::BlueGreenService": "AWS::ECS::Service",
    "Custom::EcsDeploymentGroup": "AWS::CodeDeploy::DeploymentGroup",
}
CUSTOM_TYPES = {native: custom for custom, native in NATIVE_TYPES.items()}


def example(name: str) -> Json:
    return load_template(EXAMPLES / f"{name}.yaml")


def all_native(*, retained: bool = False) -> Json:
    """fargate.yaml as it is written without this project, and with a generated service name."""
    template = example("fargate")
    del template["Outputs"]
    ours_only = dict.fromkeys(("ServiceToken", "TargetGroupArns", "ECSService", "Deployment"))
    edits: Json = dict.fromkeys(LISTENERS, ours_only)
    edits["Service"] = ours_only | {"ServiceName": None, "DeploymentController": {"Type": "CODE_DEPLOY"}}
    style = {"DeploymentType": "BLUE_GREEN", "DeploymentOption": "WITH_TRAFFIC_CONTROL"}
    edits["DeploymentGroup"] = ours_only | {"DeploymentStyle": style}
    template = with_attributes(edited(template, edits), *LISTENERS, DependsOn=list(PAIR))

    resources = template["Resources"]
    settings = resources["DeploymentGroup"]["Properties"]["BlueGreenDeploymentConfiguration"]
    settings["DeploymentReadyOption"] = {"ActionOnTimeout": "CONTINUE_DEPLOYMENT"}
    for name in MOVED:
        resources[name]["Type"] = NATIVE_TYPES[resources[name]["Type"]]
    return with_attributes(template, *MOVED, DeletionPolicy="Retain" if retained else None)


def adopting(template: Json, service_name: str, *logical_ids: str) -> Json:
    """Each native resource X gives way to a custom WebX, as move-a-native-stack.md says."""
    service = {"ClusterName": ref("Cluster"), "ServiceName": service_name}
    added: Json = {
        "Custom::BlueGreenListener": {"TargetGroupArns": list(map(ref, PAIR)), "ECSService": service},
        "Custom::BlueGreenService": {
            "ServiceName": service_name,
            "Deployment": {"ApplicationName": ref("Application")},
        },
        "Custom::EcsDeploymentGroup": {},
    }
    for name in logical_ids:
        custom = CUSTOM_TYPES[template["Resources"][name]["Type"]]
        template = edited(template, {name: OURS | {"AdoptExisting": True} | added[custom]})
        template = with_attributes(template, name, Type=custom, DeletionPolicy=None)
        template = replaced(template, **{name: f"Web{name}"})
    return template
