/** The mistakes that can be seen at synthesis, and would otherwise fail a deployment or drop traffic. */

import { CfnResource, Stack } from 'aws-cdk-lib';
import * as codedeploy from 'aws-cdk-lib/aws-codedeploy';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as elbv2 from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import { IConstruct } from 'constructs';
import { rendered } from './native';

const SECRET_REFERENCE = /\{\{resolve:(secretsmanager|ssm-secure):/;

export interface Wiring {
  readonly service: ecs.CfnService;
  readonly blue: elbv2.ITargetGroup;
  readonly green: elbv2.ITargetGroup;
  /** The listeners and rules that were given to the construct. */
  readonly routes: CfnResource[];
  readonly group?: IConstruct;
  /** They are yet to become custom resources, so an edit to one could still drop traffic. */
  readonly isNative: boolean;
}

export function findMistakes(wiring: Wiring): string[] {
  const checks = [checkPair, checkStartingGroup, checkOtherRoutes, checkOtherGroups, checkSecrets];
  return checks.flatMap((check) => check(wiring));
}

function checkPair({ service, blue, green }: Wiring): string[] {
  if (rendered(service, blue.targetGroupArn) === rendered(service, green.targetGroupArn)) {
    return ['blueTargetGroup and greenTargetGroup must be two different target groups'];
  }
  const [blueType, greenType] = [targetTypeOf(blue), targetTypeOf(green)];
  if (blueType && greenType && blueType !== greenType) {
    return [`${green.node.path} needs the targetType '${blueType}', as ${blue.node.path} has`];
  }
  return [];
}

/** Undefined for an imported group. */
function targetTypeOf(group: elbv2.ITargetGroup): string | undefined {
  const resource = group.node.defaultChild;
  if (!(resource instanceof elbv2.CfnTargetGroup)) {
    return undefined;
  }
  return (resource.stack.resolve(resource.targetType) as string | undefined) ?? 'instance';
}

function checkStartingGroup({ service, blue }: Wiring): string[] {
  const attachments = (service.stack.resolve(service.loadBalancers) ?? []) as ecs.CfnService.LoadBalancerProperty[];
  const groups = attachments.map((each) => each.targetGroupArn);
  if (rendered(service, groups) !== rendered(service, [blue.targetGroupArn])) {
    return [`The service must be a target of ${blue.node.path}, and of no other target group`];
  }
  return [];
}

function checkOtherRoutes({ service, blue, green, routes }: Wiring): string[] {
  const namesThePair = (route: IConstruct) => {
    const actions = actionsOf(route);
    return actions && [blue, green].some((group) => actions.includes(rendered(route, group.targetGroupArn)));
  };
  const given = new Set<IConstruct>(routes);
  return resourcesOf(service.stack)
    .filter((each) => !given.has(each) && namesThePair(each))
    .map(
      (route) =>
        `${route.node.path} forwards to the pair, so an edit to it could send traffic to the empty target group. ` +
        `Give it to BlueGreen as listener, testListener, rules or testRules${howToFind(route)}`,
    );
}

/** `addTargets` and `addAction` do not return the rule that they make, and one made anew would replace it. */
function howToFind(route: IConstruct): string {
  const rule = route.node.scope;
  if (!(rule?.node.scope instanceof elbv2.ApplicationListener)) {
    return '';
  }
  return `. It is listener.node.findChild('${rule.node.id}')`;
}

function checkOtherGroups({ service, group }: Wiring): string[] {
  const name = rendered(service, service.attrName);
  return resourcesOf(service.stack)
    .filter((each) => each instanceof codedeploy.CfnDeploymentGroup && rendered(each, each.ecsServices).includes(name))
    .filter((each) => each !== group?.node.defaultChild)
    .map((each) => `${each.node.path} deploys the service already. Give it to BlueGreen as deploymentGroup`);
}

function checkSecrets({ routes, isNative }: Wiring): string[] {
  if (isNative) {
    return [];
  }
  return routes
    .filter((route) => SECRET_REFERENCE.test(actionsOf(route) ?? ''))
    .map(
      (route) =>
        `${route.node.path} has a secret reference, which CloudFormation does not resolve for a custom resource. ` +
        'Pass the secret as a NoEcho parameter, with SecretValue.cfnParameter()',
    );
}

function resourcesOf(stack: Stack): IConstruct[] {
  return stack.node.findAll().filter((each) => CfnResource.isCfnResource(each) && each.stack === stack);
}

/** Undefined for anything but a listener or a rule. */
function actionsOf(construct: IConstruct): string | undefined {
  if (construct instanceof elbv2.CfnListener) {
    return rendered(construct, construct.defaultActions);
  }
  if (construct instanceof elbv2.CfnListenerRule) {
    return rendered(construct, construct.actions);
  }
  return undefined;
}
