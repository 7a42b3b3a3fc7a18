// Made by ./build.sh generate from the C property tables. Do not edit.
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as custom from '../custom-props';

/** Properties of `Custom::EcsDeployment`. */
export interface CfnEcsDeploymentProps extends custom.CustomProps {
  /** The CodeDeploy application */
  readonly applicationName: string;
  /** A native or a custom group */
  readonly deploymentGroupName: string;
  /** Release: what to run */
  readonly taskDefinition: string;
  /** Release: the container that gets the traffic. By default, the live one */
  readonly containerName?: string;
  /** Release: its port. By default, the live one */
  readonly containerPort?: number;
  /** Release. By default, what is live */
  readonly networkConfiguration?: CfnEcsDeployment.NetworkConfigurationProperty;
  /** Release: for Fargate. By default, what is live */
  readonly platformVersion?: string;
  /** Release. By default, what is live */
  readonly capacityProviderStrategy?: Array<CfnEcsDeployment.CapacityProviderStrategyProperty>;
  /** Release: a new value deploys even when nothing else has changed */
  readonly forceToken?: string;
  /** Deploy on Create too, if something else is live. Default: `false` */
  readonly deployOnCreate?: boolean;
  /** Whether a container keeps the image that a pipeline released, when the update does not change its image */
  readonly liveImages?: 'Keep' | 'Replace';
  /** Lambda functions that CodeDeploy calls */
  readonly hooks?: CfnEcsDeployment.HooksProperty;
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
  readonly capacity?: CfnEcsDeployment.CapacityProperty;
  /** What a failed pre-flight check does. `Strict` also fails on a warning that predicts an outage. Default: `Fail` */
  readonly preflight?: 'Strict' | 'Fail' | 'Warn' | 'Off';
}

/** A `Custom::EcsDeployment`. `ref` is an id that never changes. */
export class CfnEcsDeployment extends cdk.CfnResource {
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

  constructor(scope: Construct, id: string, props: CfnEcsDeploymentProps) {
    super(scope, id, custom.resourceProps('Custom::EcsDeployment', props));
    this.attrDeploymentId = this.getAtt('DeploymentId').toString();
    this.attrTaskDefinitionArn = this.getAtt('TaskDefinitionArn').toString();
    this.attrLiveTargetGroupArn = this.getAtt('LiveTargetGroupArn').toString();
    this.attrIdleTargetGroupArn = this.getAtt('IdleTargetGroupArn').toString();
    this.attrWarnings = this.getAtt('Warnings').toString();
  }
}

export namespace CfnEcsDeployment {
  export interface NetworkConfigurationProperty {
    /** For network mode `awsvpc` */
    readonly awsvpcConfiguration: CfnEcsDeployment.AwsvpcConfigurationProperty;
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
}
