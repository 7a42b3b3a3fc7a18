/** The examples of docs/cdk.md and the README, word for word. */

import { Duration, Stack } from 'aws-cdk-lib';
import * as codedeploy from 'aws-cdk-lib/aws-codedeploy';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as elbv2 from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import { BlueGreen, BlueGreenProvider, CfnTargetRegistration } from 'cfn-bluegreen-cdk';
import { Construct } from 'constructs';

export class FirstStack extends Stack {
  constructor(scope: Construct, id: string, image: string) {
    super(scope, id);
    const vpc = new ec2.Vpc(this, 'Vpc', { maxAzs: 2 });
    const cluster = new ecs.Cluster(this, 'Cluster', { vpc });
    const taskDefinition = new ecs.FargateTaskDefinition(this, 'Task');
    taskDefinition.addContainer('web', {
      image: ecs.ContainerImage.fromRegistry(image),
      portMappings: [{ containerPort: 80 }],
    });
    const service = new ecs.FargateService(this, 'Service', {
      cluster,
      taskDefinition,
      deploymentController: { type: ecs.DeploymentControllerType.CODE_DEPLOY },
    });

    const groupProps = { vpc, port: 80, targetType: elbv2.TargetType.IP };
    const blueTargetGroup = new elbv2.ApplicationTargetGroup(this, 'Blue', { ...groupProps, targets: [service] });
    const greenTargetGroup = new elbv2.ApplicationTargetGroup(this, 'Green', groupProps);
    const loadBalancer = new elbv2.ApplicationLoadBalancer(this, 'LoadBalancer', { vpc, internetFacing: true });
    const listener = loadBalancer.addListener('Http', { port: 80, defaultTargetGroups: [blueTargetGroup] });

    new BlueGreen(this, 'BlueGreen', { service, listener, blueTargetGroup, greenTargetGroup });
  }
}

export function releaseCarefully(
  stack: Stack,
  service: ecs.BaseService,
  rules: elbv2.ApplicationListenerRule[],
  blueTargetGroup: elbv2.ITargetGroup,
  greenTargetGroup: elbv2.ITargetGroup,
): void {
  new BlueGreen(stack, 'Api', {
    service, rules, blueTargetGroup, greenTargetGroup,
    provider: BlueGreenProvider.fromProviderName('cfn-bluegreen'),
    deploymentConfig: codedeploy.EcsDeploymentConfig.CANARY_10PERCENT_5MINUTES,
    terminationWaitTime: Duration.minutes(15),
    deployment: { maxFailedTasks: 1, timeoutMinutes: 30 },
  });
}

export function registerServers(stack: Stack, targetGroup: elbv2.ITargetGroup): void {
  new CfnTargetRegistration(stack, 'Servers', {
    serviceToken: BlueGreenProvider.of(stack).serviceToken,
    targetGroupArn: targetGroup.targetGroupArn,
    targets: [{ id: '10.0.1.10' }, { id: '10.0.1.11', port: 8080 }],
  });
}
