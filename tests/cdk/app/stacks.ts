/** Each version of each stack that the tests deploy. */

import { App, CfnOutput, CfnParameter, Duration, RemovalPolicies, SecretValue, Stack, Tags } from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import * as codedeploy from 'aws-cdk-lib/aws-codedeploy';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as elbv2 from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as sns from 'aws-cdk-lib/aws-sns';
import { BlueGreen, BlueGreenProvider, CfnBlueGreenListener, Migration } from 'cfn-bluegreen-cdk';
import { FirstStack, registerServers, releaseCarefully } from './page';
import { CERTIFICATE, CODE_DEPLOY, logIn, Shop } from './shop';

export type Apps = Record<string, (app: App) => unknown>;

const INSTALLED = BlueGreenProvider.fromProviderName('cfn-bluegreen');

/** It goes on using its constructs after BlueGreen has them. */
function busyShop(app: App, { image = 'web:2', port = 80, priority = 10, team = 'red' }): void {
  const shop = new Shop(app);
  const web = shop.pair('Web', image);
  const listener = shop.listener('Production', port, web.blueTargetGroup);
  const testListener = shop.listener('Test', 8080, web.greenTargetGroup);
  const rules = [shop.rule('Api', listener, priority, web.blueTargetGroup)];
  const alarms = [
    new cloudwatch.Alarm(shop, 'Busy', {
      metric: web.service.metricCpuUtilization(),
      threshold: 90,
      evaluationPeriods: 1,
    }),
  ];
  const { deploymentGroup } = new BlueGreen(shop, 'BlueGreen', { ...web, listener, testListener, rules, alarms });

  const database = new ec2.SecurityGroup(shop, 'Database', { vpc: shop.vpc });
  web.service.connections.allowTo(database, ec2.Port.tcp(5432));
  web.service.autoScaleTaskCount({ maxCapacity: 9 }).scaleOnCpuUtilization('Cpu', { targetUtilizationPercent: 50 });
  new sns.Topic(shop, 'Orders').grantPublish(web.service.taskDefinition.taskRole);
  new logs.LogGroup(shop, 'Log').grantWrite(web.service.taskDefinition.obtainExecutionRole());
  Tags.of(shop).add('team', team);
  new CfnOutput(shop, 'GroupArn', { value: deploymentGroup.deploymentGroupArn });
}

function sharedListener(app: App, apiImage: string): void {
  const shop = new Shop(app);
  const [api, web] = [shop.pair('Backend', apiImage, { serviceName: 'api' }), shop.pair('Web', 'web:1')];
  const listener = shop.listener('Production', 80);
  const apiRules = [shop.rule('ApiRule', listener, 1, api.blueTargetGroup)];
  releaseCarefully(shop, api.service, apiRules, api.blueTargetGroup, api.greenTargetGroup);
  new BlueGreen(shop, 'WebRelease', {
    ...web,
    rules: [shop.rule('WebRule', listener, 2, web.blueTargetGroup)],
    testRules: [shop.rule('WebTestRule', shop.listener('Test', 8080), 2, web.blueTargetGroup)],
    provider: BlueGreenProvider.fromServiceToken(`arn:aws:lambda:us-east-1:${shop.account}:function:cfn-bluegreen`),
  });
}

function networkShop(app: App, image: string): void {
  const platform = new Stack(app, 'platform');
  const provider = new BlueGreenProvider(platform, 'Provider', {
    providerName: 'releases',
    architecture: lambda.Architecture.ARM_64,
    taskRoleArns: [`arn:aws:iam::${platform.account}:role/shop-*`],
    passRoleArns: [`arn:aws:iam::${platform.account}:role/shop-*`],
    allowSurge: true,
    notificationTopic: new sns.Topic(platform, 'Alerts'),
    permissionsBoundary: iam.ManagedPolicy.fromAwsManagedPolicyName('PowerUserAccess'),
    logRetention: logs.RetentionDays.INFINITE,
  });
  const shop = new Shop(app);
  const service = shop.service('Web', image);
  const groupProps = { vpc: shop.vpc, port: 80, targetType: elbv2.TargetType.IP };
  const blueTargetGroup = new elbv2.NetworkTargetGroup(shop, 'Blue', { ...groupProps, targets: [service] });
  const greenTargetGroup = new elbv2.NetworkTargetGroup(shop, 'Green', groupProps);
  const loadBalancer = new elbv2.NetworkLoadBalancer(shop, 'Network', { vpc: shop.vpc });
  const listenerProps = { loadBalancer, port: 80, defaultTargetGroups: [blueTargetGroup] };
  const listener = new elbv2.NetworkListener(shop, 'Production', listenerProps);
  new BlueGreen(shop, 'BlueGreen', { service, listener, blueTargetGroup, greenTargetGroup, provider });
}

function instanceShop(app: App, image: string): void {
  const shop = new Shop(app);
  const cluster = ecs.Cluster.fromClusterAttributes(shop, 'Instances', { clusterName: 'instances', vpc: shop.vpc });
  const taskDefinition = new ecs.Ec2TaskDefinition(shop, 'Task');
  const container = { image: ecs.ContainerImage.fromRegistry(image), memoryLimitMiB: 256 };
  taskDefinition.addContainer('web', { ...container, portMappings: [{ containerPort: 80 }] });
  const placementStrategies = [ecs.PlacementStrategy.spreadAcrossInstances()];
  const service = new ecs.Ec2Service(shop, 'Web', { cluster, taskDefinition, placementStrategies });
  const listener = shop.listener('Production', 80);
  new BlueGreen(shop, 'BlueGreen', {
    service,
    listener,
    blueTargetGroup: listener.addTargets('Blue', { port: 80, targets: [service] }),
    greenTargetGroup: new elbv2.ApplicationTargetGroup(shop, 'Green', { vpc: shop.vpc, port: 80 }),
    provider: INSTALLED,
  });
}

function loginShop(app: App, image: string): void {
  const shop = new Shop(app);
  const web = shop.pair('Web', image);
  const secret = SecretValue.cfnParameter(new CfnParameter(shop, 'Secret', { noEcho: true }));
  const defaultAction = logIn(secret, web.blueTargetGroup);
  const listener = shop.loadBalancer.addListener('Https', { port: 443, certificates: [CERTIFICATE], defaultAction });
  new BlueGreen(shop, 'BlueGreen', { ...web, listener });
}

function singleTypes(app: App): void {
  const shop = new Shop(app);
  registerServers(shop, shop.group('ServerGroup'));
  const [blue, green] = [shop.group('Blue').targetGroupArn, shop.group('Green').targetGroupArn];
  const listener = new CfnBlueGreenListener(shop, 'Production', {
    serviceToken: BlueGreenProvider.of(shop).serviceToken,
    serviceTimeout: Duration.minutes(10),
    loadBalancerArn: shop.loadBalancer.loadBalancerArn,
    port: 443,
    protocol: 'HTTPS',
    certificates: [CERTIFICATE],
    defaultActions: [
      {
        type: 'authenticate-cognito',
        authenticateCognitoConfig: {
          userPoolArn: 'arn:aws:cognito-idp:us-east-1:111122223333:userpool/us-east-1_shop',
          userPoolClientId: 'web',
          userPoolDomain: 'shop',
          authenticationRequestExtraParams: { prompt: 'login' },
        },
      },
      { type: 'forward', targetGroupArn: blue },
    ],
    targetGroupArns: [blue, green],
    ecsService: { clusterName: shop.cluster.clusterName, serviceName: 'web' },
    tags: [{ key: 'tier', value: 'front' }],
  });
  Tags.of(listener).add('team', 'red');
  new CfnOutput(shop, 'Live', { value: listener.attrLiveTargetGroupArn });
}

/** CodeDeploy with the CDK alone, and a service whose name CloudFormation chose. */
function deployedShop(app: App, image: string, over?: { migration?: Migration }, logLevel = 'info'): void {
  const shop = new Shop(app);
  const { service, ...groups } = shop.pair('Web', image, CODE_DEPLOY);
  service.taskDefinition.defaultContainer?.addEnvironment('LOG_LEVEL', logLevel);
  const listener = shop.listener('Production', 80, groups.blueTargetGroup);
  const testListener = shop.listener('Test', 8080, groups.blueTargetGroup);
  const rules = [shop.rule('Api', listener, 10, groups.blueTargetGroup)];
  const blueGreenDeploymentConfig = { ...groups, listener, testListener };
  const deploymentGroup = new codedeploy.EcsDeploymentGroup(shop, 'Group', { service, blueGreenDeploymentConfig });
  RemovalPolicies.of(shop).destroy(); // This must not undo the Retain of a move.
  if (over) {
    new BlueGreen(shop, 'BlueGreen', { service, ...blueGreenDeploymentConfig, rules, deploymentGroup, ...over });
  }
}

/** Its one rule has a login. The listener's own action does not forward, so it need not be given to BlueGreen. */
function deployedLogin(app: App, over?: { migration?: Migration }, givesListener = false): void {
  const shop = new Shop(app);
  const web = shop.pair('Web', 'web:1', CODE_DEPLOY);
  const defaultAction = elbv2.ListenerAction.fixedResponse(404);
  const listener = shop.loadBalancer.addListener('Https', { port: 443, certificates: [CERTIFICATE], defaultAction });
  let secret = SecretValue.secretsManager('login');
  if (over && over.migration !== Migration.RETAIN) {
    secret = SecretValue.cfnParameter(new CfnParameter(shop, 'Secret', { noEcho: true, default: 's3cret' }));
  }
  const conditions = [elbv2.ListenerCondition.pathPatterns(['/admin/*'])];
  listener.addAction('Admin', { priority: 1, conditions, action: logIn(secret, web.blueTargetGroup) });
  const { service, ...groups } = web;
  const blueGreenDeploymentConfig = { ...groups, listener };
  const deploymentGroup = new codedeploy.EcsDeploymentGroup(shop, 'Group', { service, blueGreenDeploymentConfig });
  if (over) {
    const rules = [listener.node.findChild('AdminRule') as elbv2.ApplicationListenerRule];
    const given = givesListener ? { listener } : {};
    new BlueGreen(shop, 'BlueGreen', { ...web, ...given, rules, deploymentGroup, provider: INSTALLED, ...over });
  }
}

/** `step` counts as docs/cdk.md does, and is 0 before the move. */
function rollingShop(app: App, step: number, image = 'web:1'): void {
  const shop = new Shop(app);
  const old = step < 3 ? shop.group('OldGroup', shop.service('Old', image)) : undefined;
  if (step === 0) {
    shop.listener('Production', 80, old);
    return;
  }
  const web = shop.pair('Web', image, CODE_DEPLOY);
  const testListener = shop.listener('Test', 8080, web.blueTargetGroup);
  const listener = shop.listener('Production', 80, step === 1 ? old : web.blueTargetGroup);
  if (step > 1) {
    const migration = [Migration.RETAIN, Migration.ADOPT].at(step - 2);
    new BlueGreen(shop, 'BlueGreen', { ...web, listener, testListener, migration, provider: INSTALLED });
  }
}

const EDITED = { port: 81, priority: 20 };

export const STACKS: Apps = {
  first: (app) => new FirstStack(app, 'shop', 'web:1'),
  'first-released': (app) => new FirstStack(app, 'shop', 'web:2'),

  busy: (app) => busyShop(app, { image: 'web:1' }),
  'busy-released': (app) => busyShop(app, {}),
  'busy-edited': (app) => busyShop(app, EDITED),
  'busy-tagged': (app) => busyShop(app, { ...EDITED, team: 'blue' }),
  'busy-next': (app) => busyShop(app, { image: 'web:3', port: 82, priority: 30, team: 'green' }),

  shared: (app) => sharedListener(app, 'api:1'),
  'shared-released': (app) => sharedListener(app, 'api:2'),
  network: (app) => networkShop(app, 'web:1'),
  'network-released': (app) => networkShop(app, 'web:2'),
  instances: (app) => instanceShop(app, 'web:1'),
  'instances-released': (app) => instanceShop(app, 'web:2'),
  login: (app) => loginShop(app, 'web:1'),
  'login-released': (app) => loginShop(app, 'web:2'),
  'single-types': singleTypes,

  native: (app) => deployedShop(app, 'web:1'),
  'native-retain': (app) => deployedShop(app, 'web:1', { migration: Migration.RETAIN }),
  'native-adopt': (app) => deployedShop(app, 'web:1', { migration: Migration.ADOPT }),
  'native-moved': (app) => deployedShop(app, 'web:1', {}),
  'native-edited': (app) => deployedShop(app, 'web:1', {}, 'debug'),
  'native-released': (app) => deployedShop(app, 'web:8', {}),

  'native-login': (app) => deployedLogin(app),
  'native-login-retain': (app) => deployedLogin(app, { migration: Migration.RETAIN }),
  'native-login-adopt-more': (app) => deployedLogin(app, { migration: Migration.ADOPT }, true),
  'native-login-adopt': (app) => deployedLogin(app, { migration: Migration.ADOPT }),
  'native-login-moved': (app) => deployedLogin(app, {}),

  rolling: (app) => rollingShop(app, 0),
  'rolling-1': (app) => rollingShop(app, 1),
  'rolling-2': (app) => rollingShop(app, 2),
  'rolling-3': (app) => rollingShop(app, 3),
  'rolling-4': (app) => rollingShop(app, 4),
  'rolling-released': (app) => rollingShop(app, 4, 'web:2'),
};
