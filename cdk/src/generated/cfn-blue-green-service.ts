// Made by ./build.sh generate from the C property tables. Do not edit.
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as custom from '../custom-props';

/** Properties of `Custom::BlueGreenService`. */
export interface CfnBlueGreenServiceProps extends custom.CustomProps {
  /** Another one is a replacement. Default: `default` */
  readonly cluster?: string;
  /** Another one is a replacement */
  readonly serviceName: string;
  /** Release: what to run. With `Deployment` it needs its revision */
  readonly taskDefinition: string;
  /** How the load balancer reaches the tasks */
  readonly loadBalancers: Array<CfnBlueGreenService.LoadBalancersProperty>;
  /** Release */
  readonly networkConfiguration?: CfnBlueGreenService.NetworkConfigurationProperty;
  /** Release: for Fargate */
  readonly platformVersion?: string;
  /** Release */
  readonly capacityProviderStrategy?: Array<CfnBlueGreenService.CapacityProviderStrategyProperty>;
  /** Release */
  readonly forceNewDeployment?: CfnBlueGreenService.ForceNewDeploymentProperty;
  /** How a new release is deployed. Without it, releases belong to a pipeline */
  readonly deployment?: CfnBlueGreenService.DeploymentProperty;
  /** Sent only when it changes. A new service has 1 by default */
  readonly desiredCount?: number;
  /** How long a new task may fail the load balancer's health check. Default: `0` */
  readonly healthCheckGracePeriodSeconds?: number;
  /** How many tasks run while an instance drains */
  readonly deploymentConfiguration?: CfnBlueGreenService.DeploymentConfigurationProperty;
  /** When left out, it stays as it is */
  readonly availabilityZoneRebalancing?: 'ENABLED' | 'DISABLED';
  /** Tags that others have added are left alone */
  readonly tags?: Array<CfnBlueGreenService.TagsProperty>;
  /** For new tasks: whether ECS Exec can reach them. Default: `false` */
  readonly enableExecuteCommand?: boolean;
  /** For new tasks: whether ECS tags them. Default: `false` */
  readonly enableEcsManagedTags?: boolean;
  /** For new tasks: whose tags they get. Default: `NONE` */
  readonly propagateTags?: 'SERVICE' | 'TASK_DEFINITION' | 'NONE';
  /** For new tasks: where they may run */
  readonly placementConstraints?: Array<CfnBlueGreenService.PlacementConstraintsProperty>;
  /** For new tasks: how their instances are chosen */
  readonly placementStrategies?: Array<CfnBlueGreenService.PlacementStrategiesProperty>;
  /** Cannot change, except to a `CapacityProviderStrategy` */
  readonly launchType?: 'EC2' | 'FARGATE' | 'EXTERNAL';
  /** Cannot change */
  readonly serviceRegistries?: Array<CfnBlueGreenService.ServiceRegistriesProperty>;
  /** Cannot change. Leave it out to use ECS's service-linked role */
  readonly role?: string;
  /** CodeDeploy supports no other. Default: `REPLICA` */
  readonly schedulingStrategy?: 'REPLICA';
  /** May be left out */
  readonly deploymentController?: CfnBlueGreenService.DeploymentControllerProperty;
  /** Accepted when switched off */
  readonly serviceConnectConfiguration?: CfnBlueGreenService.ServiceConnectConfigurationProperty;
  /** Take over the `CODE_DEPLOY` service of this name. Delete then only releases it, until an update drops this property. Default: `false` */
  readonly adoptExisting?: boolean;
}

/** A `Custom::BlueGreenService`. `ref` is the service's ARN. */
export class CfnBlueGreenService extends cdk.CfnResource implements cdk.ITaggableV2 {
  /** The service's name */
  public readonly attrName: string;
  /** The service's ARN */
  public readonly attrServiceArn: string;
  /** The deployment that the last event made; empty if it needed none */
  public readonly attrDeploymentId: string;
  /** What was live at this resource's last event */
  public readonly attrTaskDefinitionArn: string;
  /** The group that was live at this resource's last event */
  public readonly attrLiveTargetGroupArn: string;
  /** The other group, at the same moment */
  public readonly attrIdleTargetGroupArn: string;
  /** The last event's warnings; empty when it had none */
  public readonly attrWarnings: string;
  public readonly cdkTagManager: cdk.TagManager;

  constructor(scope: Construct, id: string, props: CfnBlueGreenServiceProps) {
    super(scope, id, custom.resourceProps('Custom::BlueGreenService', props));
    this.attrName = this.getAtt('Name').toString();
    this.attrServiceArn = this.getAtt('ServiceArn').toString();
    this.attrDeploymentId = this.getAtt('DeploymentId').toString();
    this.attrTaskDefinitionArn = this.getAtt('TaskDefinitionArn').toString();
    this.attrLiveTargetGroupArn = this.getAtt('LiveTargetGroupArn').toString();
    this.attrIdleTargetGroupArn = this.getAtt('IdleTargetGroupArn').toString();
    this.attrWarnings = this.getAtt('Warnings').toString();
    this.cdkTagManager = custom.tagManager(this, props.tags);
  }
}

export namespace CfnBlueGreenService {
  export interface LoadBalancersProperty {
    /** The group that the service starts in. Changing it later does nothing */
    readonly targetGroupArn: string;
    /** Release: the container that gets the traffic */
    readonly containerName: string;
    /** Release: its port */
    readonly containerPort: number;
  }

  export interface NetworkConfigurationProperty {
    /** For network mode `awsvpc` */
    readonly awsvpcConfiguration: CfnBlueGreenService.AwsvpcConfigurationProperty;
  }

  export interface AwsvpcConfigurationProperty {
    /** Where the tasks run */
    readonly subnets: Array<string>;
    /** By default, the live ones */
    readonly securityGroups?: Array<string>;
    /** Whether a task gets a public address. Default: `DISABLED` */
    readonly assignPublicIp?: 'ENABLED' | 'DISABLED';
  }

  export interface CapacityProviderStrategyProperty {
    /** The capacity provider */
    readonly capacityProvider: string;
    /** Tasks that it gets before weights count. Default: `0` */
    readonly base?: number;
    /** Its share of the rest. Default: `0` */
    readonly weight?: number;
  }

  export interface ForceNewDeploymentProperty {
    /** Whether the nonce counts. Default: `false` */
    readonly enableForceNewDeployment?: boolean;
    /** A new value starts new tasks */
    readonly forceNewDeploymentNonce?: string;
  }

  export interface DeploymentProperty {
    /** The CodeDeploy application */
    readonly applicationName: string;
    /** By default, the application's group for this service. A `Ref` to the group would be a cycle */
    readonly deploymentGroupName?: string;
    /** Release: a new value deploys the template's task definition again */
    readonly forceToken?: string;
    /** Whether a container keeps the image that a pipeline released, when the update does not change its image. Default: `Keep` */
    readonly liveImages?: 'Keep' | 'Replace';
    /** Lambda functions that CodeDeploy calls */
    readonly hooks?: CfnBlueGreenService.HooksProperty;
    /** By default, the group's */
    readonly deploymentConfigName?: string;
    /** Follows this provider's marker, and is cut to fit 256 characters with it */
    readonly description?: string;
    /** When the stack update goes on; `Succeeded` is after the termination wait. Default: `TrafficShifted` */
    readonly waitFor?: 'TrafficShifted' | 'Succeeded' | 'None';
    /** How long the deployment may take. Less is used if a rollback would not fit `ServiceTimeout`. Default: `45` */
    readonly timeoutMinutes?: number;
    /** The deployment fails once this many of its new tasks have stopped; 0 for no limit. Default: `3` */
    readonly maxFailedTasks?: number;
    /** When somebody else's deployment holds the group. Default: `Wait` */
    readonly onActiveDeployment?: 'Wait' | 'Fail';
    /** Room for the new tasks, on EC2 without managed scaling */
    readonly capacity?: CfnBlueGreenService.CapacityProperty;
    /** What a failed pre-flight check does. `Strict` also fails on a warning that predicts an outage. Default: `Fail` */
    readonly preflight?: 'Strict' | 'Fail' | 'Warn' | 'Off';
  }

  export interface HooksProperty {
    /** Before the new tasks start */
    readonly beforeInstall?: string;
    /** Once they run */
    readonly afterInstall?: string;
    /** Once the test listener reaches them */
    readonly afterAllowTestTraffic?: string;
    /** Before production traffic moves */
    readonly beforeAllowTraffic?: string;
    /** After it has */
    readonly afterAllowTraffic?: string;
  }

  export interface CapacityProperty {
    /** What happens when the new tasks do not fit, and no instances may be borrowed. Default: `Fail` */
    readonly check?: 'Fail' | 'Warn' | 'Off';
    /** Borrow the missing instances from this group. Needs the provider's `AllowSurge` */
    readonly surgeAutoScalingGroupName?: string;
    /** By default, as many as the group's maximum allows */
    readonly maxSurgeInstances?: number;
  }

  export interface DeploymentConfigurationProperty {
    /** Of the desired count, while instances drain. Default: `200` */
    readonly maximumPercent?: number;
    /** Likewise. Default: `100` */
    readonly minimumHealthyPercent?: number;
    /** Accepted; CodeDeploy decides how traffic moves */
    readonly strategy?: 'ROLLING';
    /** Accepted when switched off, as the CDK writes it */
    readonly alarms?: CfnBlueGreenService.AlarmsProperty;
    /** Accepted when switched off */
    readonly deploymentCircuitBreaker?: CfnBlueGreenService.DeploymentCircuitBreakerProperty;
  }

  export interface AlarmsProperty {
  }

  export interface DeploymentCircuitBreakerProperty {
  }

  export interface TagsProperty {
    /** Not starting with `aws:` or `cfn-bluegreen:` */
    readonly key: string;
    /** The tag's value */
    readonly value?: string;
  }

  export interface PlacementConstraintsProperty {
    /** The kind of constraint */
    readonly type: 'distinctInstance' | 'memberOf';
    /** For `memberOf`, in ECS's cluster query language */
    readonly expression?: string;
  }

  export interface PlacementStrategiesProperty {
    /** The kind of strategy */
    readonly type: 'binpack' | 'random' | 'spread';
    /** What tasks are packed or spread by */
    readonly field?: string;
  }

  export interface ServiceRegistriesProperty {
    /** The Cloud Map service */
    readonly registryArn?: string;
    /** For an SRV record */
    readonly port?: number;
    /** The container to register */
    readonly containerName?: string;
    /** Its port */
    readonly containerPort?: number;
  }

  export interface DeploymentControllerProperty {
    /** Only `CODE_DEPLOY` is accepted */
    readonly type?: 'CODE_DEPLOY' | 'ECS' | 'EXTERNAL';
  }

  export interface ServiceConnectConfigurationProperty {
  }
}
