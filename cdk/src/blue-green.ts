import { CfnDeletionPolicy, CfnOutput, CfnResource, Duration, Fn, Names } from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import * as codedeploy from 'aws-cdk-lib/aws-codedeploy';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as elbv2 from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import { Construct } from 'constructs';
import { findMistakes } from './checks';
import { CfnInitialValue, DeploymentOptions } from './generated';
import { convert, nativeOf, rendered } from './native';
import { BlueGreenProvider, IBlueGreenProvider } from './provider';

/** It is neither a service's name nor a boolean, so the provider refuses it, and quotes it, before it adopts. */
const RETAIN_WAS_SKIPPED = 'Deploy with Migration.RETAIN first, or with no migration if ADOPT is deployed already';

/** As an override, since `RemovalPolicies` and `applyRemovalPolicy` would undo the resource's own option. */
function retain(resource: CfnResource, policy: 'DeletionPolicy' | 'UpdateReplacePolicy'): void {
  resource.addOverride(policy, CfnDeletionPolicy.RETAIN);
}

/** The stages by which a deployed stack moves over. Deploy each in turn, and then once with none. */
export enum Migration {
  /** The native resources stay, and get `DeletionPolicy: Retain`. */
  RETAIN = 'RETAIN',
  /** Custom resources take them over. */
  ADOPT = 'ADOPT',
}

export interface BlueGreenProps {
  /** A `FargateService` or an `Ec2Service`. */
  readonly service: ecs.BaseService;

  /** The group that has the service as its target. */
  readonly blueTargetGroup: elbv2.ITargetGroup;

  /** The other group: like the first, but with no targets. */
  readonly greenTargetGroup: elbv2.ITargetGroup;

  /**
   * The production listener, if its default action forwards to the service.
   * @default - the listener of `rules`, which stays native
   */
  readonly listener?: elbv2.BaseListener;

  /**
   * The production listener's rules that forward to the service.
   * @default - none
   */
  readonly rules?: elbv2.ApplicationListenerRule[];

  /**
   * Where a release can be tried before it gets production traffic.
   * @default - the listener of `testRules`, if there are any
   */
  readonly testListener?: elbv2.BaseListener;

  /**
   * The test listener's rules that forward to the service.
   * @default - none
   */
  readonly testRules?: elbv2.ApplicationListenerRule[];

  /**
   * How traffic is shifted.
   * @default EcsDeploymentConfig.ALL_AT_ONCE
   */
  readonly deploymentConfig?: codedeploy.IEcsDeploymentConfig;

  /**
   * Alarms that stop a deployment and roll it back.
   * @default - none
   */
  readonly alarms?: cloudwatch.IAlarm[];

  /**
   * How long the old tasks run on after traffic has moved.
   * @default Duration.minutes(5)
   */
  readonly terminationWaitTime?: Duration;

  /**
   * The service's own deployment group, in place of the three properties above.
   * @default - one is made, with its application and its role
   */
  readonly deploymentGroup?: codedeploy.EcsDeploymentGroup;

  /**
   * Hooks, time limits and the rest of the service's `Deployment`.
   * @default - the defaults of each member
   */
  readonly deployment?: DeploymentOptions;

  /** @default BlueGreenProvider.of(this) */
  readonly provider?: IBlueGreenProvider;

  /**
   * For a stack that is deployed already.
   * @default - the stack is new, or has moved over
   */
  readonly migration?: Migration;
}

/**
 * Makes a service deploy blue/green when its stack is updated, and makes it, its listeners and its rules safe to edit.
 * They are synthesised as the `Custom::` types, and their constructs are used as before.
 *
 * Do not remove it from a deployed stack: that can delete the listener, even if the deploy rolls back. See docs/cdk.md.
 */
export class BlueGreen extends Construct {
  private readonly service: ecs.CfnService;
  private readonly routes: CfnResource[];
  private readonly serviceToken: string;
  private readonly group?: codedeploy.EcsDeploymentGroup;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: BlueGreenProps,
  ) {
    super(scope, id);
    const { listener, rules = [], testListener, testRules = [], blueTargetGroup, greenTargetGroup } = props;
    this.service = nativeOf(props.service, this) as ecs.CfnService;
    this.routes = [listener ?? [], rules, testListener ?? [], testRules].flat().map((each) => nativeOf(each, this));
    this.checkProps();
    const wiring = { service: this.service, blue: blueTargetGroup, green: greenTargetGroup, routes: this.routes };
    const isNative = props.migration === Migration.RETAIN;
    this.node.addValidation({ validate: () => findMistakes({ ...wiring, group: this.group, isNative }) });

    const provider = props.provider ?? BlueGreenProvider.of(this);
    provider.grantPassRoles(props.service.taskDefinition);
    this.serviceToken = provider.serviceToken;

    // Otherwise CloudFormation deregisters the earlier revision, which a rollback needs.
    const taskDefinition = props.service.taskDefinition.node.defaultChild as CfnResource;
    retain(taskDefinition, 'UpdateReplacePolicy');
    // cfn-lint wants both policies or neither.
    taskDefinition.cfnOptions.deletionPolicy ??= CfnDeletionPolicy.DELETE;

    if (isNative) {
      this.group = props.deploymentGroup;
      this.retainResources();
      return;
    }
    this.group = props.deploymentGroup ?? this.makeDeploymentGroup();
    this.convertResources(this.group);
  }

  /** The service's deployment group, for a pipeline or for more alarms. */
  public get deploymentGroup(): codedeploy.EcsDeploymentGroup {
    if (!this.group) {
      throw new Error(`${this.node.path} has no deployment group until Migration.ADOPT`);
    }
    return this.group;
  }

  private refuse(reason: string): never {
    throw new Error(`${this.node.path}: ${reason}`);
  }

  private checkProps(): void {
    const { service, listener, rules, deploymentGroup, deploymentConfig, alarms, terminationWaitTime } = this.props;
    if (!listener && !rules?.length) {
      this.refuse('give the listener, or the rules, that forward to the service');
    }
    if (deploymentGroup && (deploymentConfig ?? alarms ?? terminationWaitTime)) {
      this.refuse('set deploymentConfig, alarms and terminationWaitTime on the deploymentGroup that you give');
    }
    const { family, taskDefinitionArn } = service.taskDefinition;
    if (![family, taskDefinitionArn].includes(this.service.taskDefinition ?? '')) {
      this.refuse('the service can have neither a taskDefinitionRevision nor the EXTERNAL controller');
    }
    if (this.props.migration && !rendered(this, this.service.deploymentController).includes('CODE_DEPLOY')) {
      this.refuse(
        'only a service that was deployed with the CODE_DEPLOY controller can be adopted. ' +
          'For another, see "A rolling service" in docs/cdk.md',
      );
    }
  }

  private retainResources(): void {
    const groups = this.group ? [nativeOf(this.group, this)] : [];
    for (const resource of [this.service, ...this.routes, ...groups]) {
      retain(resource, 'DeletionPolicy');
    }
    this.initialValue('RetainedName', this.service.attrName);
    for (const route of this.routes) {
      this.wasRetained(route, 'true');
    }
  }

  /** "true" for a listener or rule that `Migration.RETAIN` was deployed with, and `otherwise` for any other. */
  private wasRetained(route: CfnResource, otherwise: string): string {
    return this.initialValue(`Retained${route.node.addr.slice(-8)}`, otherwise);
  }

  /** Gives the value that this id had when it was first deployed, whatever `value` is now. */
  private initialValue(id: string, value: string): string {
    return new CfnInitialValue(this, id, { serviceToken: this.serviceToken, value }).ref;
  }

  /** The listeners need the name before the service exists, so it cannot be left to CloudFormation. */
  private chooseServiceName(): string {
    const givenName = this.service.stack.resolve(this.service.serviceName) ? this.service.serviceName : undefined;
    if (this.props.migration !== Migration.ADOPT) {
      const madeUp = Names.uniqueResourceName(this.props.service, { maxLength: 255, separator: '-' });
      return givenName ?? this.initialValue('ServiceName', madeUp);
    }

    // Without Retain, the cleanup would delete what was just adopted. Only that stage records the real name.
    const retainedName = this.initialValue('RetainedName', RETAIN_WAS_SKIPPED);
    if (givenName === undefined) {
      this.initialValue('ServiceName', retainedName); // For every deployment after this one.
    }
    return retainedName;
  }

  private makeDeploymentGroup(): codedeploy.EcsDeploymentGroup {
    const { props } = this;
    // The CDK makes a deployment group only for a service that has these two.
    this.service.deploymentController = { type: ecs.DeploymentControllerType.CODE_DEPLOY };
    this.service.taskDefinition = props.service.taskDefinition.family;
    return new codedeploy.EcsDeploymentGroup(this, 'DeploymentGroup', {
      service: props.service,
      deploymentConfig: props.deploymentConfig,
      alarms: props.alarms,
      blueGreenDeploymentConfig: {
        blueTargetGroup: props.blueTargetGroup,
        greenTargetGroup: props.greenTargetGroup,
        listener: this.listenerOf('Production', props.listener, props.rules) as elbv2.IListener,
        testListener: this.listenerOf('Test', props.testListener, props.testRules),
        terminationWaitTime: props.terminationWaitTime ?? Duration.minutes(5),
      },
    });
  }

  /** CodeDeploy moves one listener for production and one for tests, each with its rules. */
  private listenerOf(
    purpose: string,
    listener?: elbv2.IListener,
    rules: elbv2.ApplicationListenerRule[] = [],
  ): elbv2.IListener | undefined {
    const arns = rules.map((rule) => (nativeOf(rule, this) as elbv2.CfnListenerRule).listenerArn);
    const arn = listener?.listenerArn ?? arns.at(0);
    if (arn === undefined) {
      return undefined;
    }
    if (arns.some((each) => rendered(this, each) !== rendered(this, arn))) {
      this.refuse(`the ${purpose.toLowerCase()} rules must all be on the one ${purpose.toLowerCase()} listener`);
    }
    // The group needs only the ARN, and this is the import that asks for nothing more.
    return elbv2.NetworkListener.fromNetworkListenerArn(this, `${purpose}Listener`, arn);
  }

  private convertResources(deploymentGroup: codedeploy.EcsDeploymentGroup): void {
    const { service, blueTargetGroup, greenTargetGroup, deployment, migration } = this.props;
    const serviceName = this.chooseServiceName();
    const adopts = migration === Migration.ADOPT;
    const common = { serviceToken: this.serviceToken, adoptExisting: adopts || undefined };

    for (const route of this.routes) {
      const isRule = route.cfnResourceType === elbv2.CfnListenerRule.CFN_RESOURCE_TYPE_NAME;
      convert(route, isRule ? 'Custom::BlueGreenListenerRule' : 'Custom::BlueGreenListener', {
        ...common,
        ...(adopts && { adoptExisting: this.wasRetained(route, RETAIN_WAS_SKIPPED) }),
        targetGroupArns: [blueTargetGroup.targetGroupArn, greenTargetGroup.targetGroupArn],
        ecsService: { clusterName: service.cluster.clusterName, serviceName },
      });
      this.service.node.addDependency(route);
    }
    convert(this.service, 'Custom::BlueGreenService', {
      ...common,
      serviceName,
      taskDefinition: service.taskDefinition.taskDefinitionArn,
      deployment: { ...deployment, applicationName: deploymentGroup.application.applicationName },
    });
    const group = nativeOf(deploymentGroup, this);
    convert(group, 'Custom::EcsDeploymentGroup', common);

    const warnings = [this.service, group, ...this.routes].map((each) => each.getAtt('Warnings').toString());
    new CfnOutput(this, 'Warnings', { description: 'What cfn-bluegreen warned of', value: Fn.join(' ', warnings) });
  }
}
