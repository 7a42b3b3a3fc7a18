// A deployment group's Create in Node with SDK v3: the same calls and the same answer as the layer's.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { createSecureContext } from "node:tls";

import { CloudFormationClient, DescribeStacksCommand } from "@aws-sdk/client-cloudformation";
import {
  CodeDeployClient,
  CreateDeploymentGroupCommand,
  GetApplicationCommand,
  GetDeploymentGroupCommand,
} from "@aws-sdk/client-codedeploy";
import { DescribeServicesCommand, DescribeTaskDefinitionCommand, ECSClient } from "@aws-sdk/client-ecs";
import {
  DescribeListenersCommand,
  DescribeRulesCommand,
  DescribeTargetGroupsCommand,
  ElasticLoadBalancingV2Client,
} from "@aws-sdk/client-elastic-load-balancing-v2";

// One agent for everything, so the bundle is parsed once and connections are kept.
const secureContext = createSecureContext({ ca: readFileSync(process.env.AWS_CA_BUNDLE) });
const httpsAgent = new https.Agent({ keepAlive: true, secureContext });
const settings = { requestHandler: { httpsAgent } };
const cloudformation = new CloudFormationClient(settings);
const codedeploy = new CodeDeployClient(settings);
const ecs = new ECSClient(settings);
const elb = new ElasticLoadBalancingV2Client(settings);

const digest = (text) => createHash("sha256").update(text).digest("hex").slice(0, 12);

function check(holds, complaint) {
  if (!holds) throw new Error(complaint);
}

function lowerCamel(value) {
  if (Array.isArray(value)) return value.map(lowerCamel);
  if (typeof value !== "object") return value;
  const rename = ([name, member]) => [name[0].toLowerCase() + name.slice(1), lowerCamel(member)];
  return Object.fromEntries(Object.entries(value).map(rename));
}

function groupSettings(properties) {
  const termination = properties.BlueGreenDeploymentConfiguration.TerminateBlueInstancesOnDeploymentSuccess;
  const rollback = properties.AutoRollbackConfiguration;
  return {
    serviceRoleArn: properties.ServiceRoleArn,
    ecsServices: lowerCamel(properties.ECSServices),
    loadBalancerInfo: lowerCamel(properties.LoadBalancerInfo),
    deploymentConfigName: properties.DeploymentConfigName,
    deploymentStyle: { deploymentType: "BLUE_GREEN", deploymentOption: "WITH_TRAFFIC_CONTROL" },
    blueGreenDeploymentConfiguration: {
      deploymentReadyOption: { actionOnTimeout: "CONTINUE_DEPLOYMENT" },
      terminateBlueInstancesOnDeploymentSuccess: {
        action: termination.Action,
        terminationWaitTimeInMinutes: Number(termination.TerminationWaitTimeInMinutes),
      },
    },
    alarmConfiguration: { enabled: false, ignorePollAlarmFailure: false, alarms: [] },
    autoRollbackConfiguration: { enabled: rollback.Enabled === "true", events: rollback.Events },
    triggerConfigurations: [],
  };
}

async function groupExists(group) {
  try {
    return Boolean(await codedeploy.send(new GetDeploymentGroupCommand(group)));
  } catch (error) {
    if (error.name === "DeploymentGroupDoesNotExistException") return false;
    throw error;
  }
}

async function preflight(applicationName, taskDefinition, live, idle) {
  const { application } = await codedeploy.send(new GetApplicationCommand({ applicationName }));
  check(application.computePlatform === "ECS", "The application is not for ECS");
  const described = await ecs.send(new DescribeTaskDefinitionCommand({ taskDefinition }));
  check((described.taskDefinition.networkMode === "awsvpc") === (live.TargetType === "ip"), "Wrong target type");
  const [LoadBalancerArn] = live.LoadBalancerArns;
  const { Listeners } = await elb.send(new DescribeListenersCommand({ LoadBalancerArn }));
  for (const { ListenerArn } of Listeners) {
    const { Rules } = await elb.send(new DescribeRulesCommand({ ListenerArn, PageSize: 400 }));
    const entries = Rules.flatMap((rule) => rule.Actions).flatMap((each) => each.ForwardConfig?.TargetGroups ?? []);
    check(!entries.some((each) => each.TargetGroupArn === idle.TargetGroupArn && each.Weight), "Idle has traffic");
  }
}

async function create({ StackId, LogicalResourceId, RequestId, ResourceProperties: properties }) {
  const applicationName = properties.ApplicationName;
  const [{ ClusterName, ServiceName }] = properties.ECSServices;
  const owner = `${digest(StackId)}-${digest(LogicalResourceId)}`;
  const suffix = digest(`${owner} ${applicationName} ${ClusterName}/${ServiceName}`);
  const name = `${StackId.split("/")[1]}-${LogicalResourceId}-${suffix}`;
  const group = { applicationName, deploymentGroupName: name };

  const { Stacks } = await cloudformation.send(new DescribeStacksCommand({ StackName: StackId }));
  check(Stacks[0].StackStatus.endsWith("_IN_PROGRESS"), "The stack is no longer waiting");
  check(!(await groupExists(group)), "The name is taken");

  const Names = properties.LoadBalancerInfo.TargetGroupPairInfoList[0].TargetGroups.map((each) => each.Name);
  const { TargetGroups } = await elb.send(new DescribeTargetGroupsCommand({ Names }));
  const pair = Names.map((wanted) => TargetGroups.find((each) => each.TargetGroupName === wanted));
  const { services } = await ecs.send(new DescribeServicesCommand({ cluster: ClusterName, services: [ServiceName] }));
  const primary = services[0].taskSets.find((each) => each.status === "PRIMARY");
  const firstIsLive = primary.loadBalancers[0].targetGroupArn === pair[0].TargetGroupArn;
  const [live, idle] = firstIsLive ? pair : [pair[1], pair[0]];
  await preflight(applicationName, primary.taskDefinition, live, idle);

  const tags = [
    { Key: "cfn-bluegreen:owner", Value: owner },
    { Key: "cfn-bluegreen:created-by", Value: digest(RequestId) },
  ];
  const created = await codedeploy.send(
    new CreateDeploymentGroupCommand({ ...group, ...groupSettings(properties), tags }),
  );
  const [, partition, , region, account] = StackId.split(":");
  return {
    Name: name,
    Arn: `arn:${partition}:codedeploy:${region}:${account}:deploymentgroup:${applicationName}/${name}`,
    Id: created.deploymentGroupId,
    LiveTargetGroupArn: live.TargetGroupArn,
    IdleTargetGroupArn: idle.TargetGroupArn,
    TargetGroup1FullName: pair[0].TargetGroupArn.split(":")[5],
    TargetGroup2FullName: pair[1].TargetGroupArn.split(":")[5],
    Warnings: "",
  };
}

function exchange(client, url, options, body) {
  return new Promise((resolve, reject) => {
    const request = client.request(url, options, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("end", () => resolve({ headers: response.headers, body: Buffer.concat(chunks) }));
    });
    request.on("error", reject).end(body);
  });
}

async function handle(event) {
  const { StackId, RequestId, LogicalResourceId } = event;
  const outcome = await create(event).then(
    (Data) => ({ Status: "SUCCESS", PhysicalResourceId: Data.Name, Data }),
    (error) => ({ Status: "FAILED", PhysicalResourceId: "failed", Reason: String(error) }),
  );
  console.log(`${LogicalResourceId}: ${outcome.Status}`);
  const answer = JSON.stringify({ StackId, RequestId, LogicalResourceId, ...outcome });
  await exchange(https, event.ResponseURL, { method: "PUT", agent: httpsAgent }, answer);
}

// The least that can stand in for Lambda's own runtime client, which does more.
async function serve() {
  const api = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation`;
  const agent = new http.Agent({ keepAlive: true });
  for (;;) {
    const { headers, body } = await exchange(http, `${api}/next`, { agent });
    await handle(JSON.parse(body));
    await exchange(http, `${api}/${headers["lambda-runtime-aws-request-id"]}/response`, { method: "POST", agent }, "null");
  }
}

serve();
