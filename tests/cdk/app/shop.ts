/** Ordinary L2 constructs, from which the stacks of the tests are put together. */

import { App, SecretValue, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as elbv2 from 'aws-cdk-lib/aws-elasticloadbalancingv2';

export const CODE_DEPLOY = { deploymentController: { type: ecs.DeploymentControllerType.CODE_DEPLOY } };
export const CERTIFICATE = { certificateArn: 'arn:aws:acm:us-east-1:111122223333:certificate/first' };

export function logIn(clientSecret: SecretValue, group: elbv2.IApplicationTargetGroup): elbv2.ListenerAction {
  const url = 'https://login.example.test';
  const endpoints = { issuer: url, authorizationEndpoint: url, tokenEndpoint: url, userInfoEndpoint: url };
  const next = elbv2.ListenerAction.forward([group]);
  return elbv2.ListenerAction.authenticateOidc({ ...endpoints, clientId: 'web', clientSecret, next });
}

export class Shop extends Stack {
  readonly vpc = ec2.Vpc.fromVpcAttributes(this, 'Vpc', {
    vpcId: 'vpc-0a1b2c3d4e5f60718',
    availabilityZones: ['us-east-1a', 'us-east-1b'],
    privateSubnetIds: ['subnet-0a1b2c3d4e5f60001', 'subnet-0a1b2c3d4e5f60002'],
  });
  readonly cluster = new ecs.Cluster(this, 'Cluster', { vpc: this.vpc });
  readonly loadBalancer = new elbv2.ApplicationLoadBalancer(this, 'LoadBalancer', { vpc: this.vpc });

  constructor(app: App) {
    super(app, 'shop');
  }

  service(id: string, image: string, props: Partial<ecs.FargateServiceProps> = {}): ecs.FargateService {
    const taskDefinition = new ecs.FargateTaskDefinition(this, `${id}Task`);
    taskDefinition.addContainer('web', {
      image: ecs.ContainerImage.fromRegistry(image),
      portMappings: [{ containerPort: 80 }],
    });
    return new ecs.FargateService(this, id, { cluster: this.cluster, taskDefinition, ...props });
  }

  group(id: string, ...targets: ecs.BaseService[]): elbv2.ApplicationTargetGroup {
    const props = { vpc: this.vpc, port: 80, targetType: elbv2.TargetType.IP, targets };
    return new elbv2.ApplicationTargetGroup(this, id, props);
  }

  /** A service and its pair, named as BlueGreen takes them. */
  pair(id: string, image: string, props: Partial<ecs.FargateServiceProps> = {}) {
    const service = this.service(id, image, props);
    return { service, blueTargetGroup: this.group(`${id}Blue`, service), greenTargetGroup: this.group(`${id}Green`) };
  }

  /** Without a group, it answers 404. */
  listener(id: string, port: number, group?: elbv2.IApplicationTargetGroup): elbv2.ApplicationListener {
    const defaultAction = group ? elbv2.ListenerAction.forward([group]) : elbv2.ListenerAction.fixedResponse(404);
    const props = { loadBalancer: this.loadBalancer, port, protocol: elbv2.ApplicationProtocol.HTTP, defaultAction };
    return new elbv2.ApplicationListener(this, id, props);
  }

  rule(id: string, listener: elbv2.IApplicationListener, priority: number, group: elbv2.IApplicationTargetGroup) {
    const conditions = [elbv2.ListenerCondition.pathPatterns([`/${id}/*`])];
    return new elbv2.ApplicationListenerRule(this, id, { listener, priority, conditions, targetGroups: [group] });
  }

  /** The same through the listener, which does not return the rule. */
  addRule(id: string, listener: elbv2.ApplicationListener, priority: number, group: elbv2.IApplicationTargetGroup) {
    const conditions = [elbv2.ListenerCondition.pathPatterns([`/${id}/*`])];
    listener.addTargetGroups(id, { priority, conditions, targetGroups: [group] });
  }
}
