// Made by ./build.sh generate from the C property tables. Do not edit.
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as custom from '../custom-props';

/** Properties of `Custom::EcsDeploymentGroup`. */
export interface CfnEcsDeploymentGroupProps extends custom.CustomProps {
  /** An application whose compute platform is ECS */
  readonly applicationName: string;
  /** By default, made from the stack, the logical id, the application and the service */
  readonly deploymentGroupName?: string;
  /** The role that CodeDeploy assumes */
  readonly serviceRoleArn: string;
  /** The service */
  readonly ecsServices: Array<CfnEcsDeploymentGroup.EcsServicesProperty>;
  /** Where traffic is shifted */
  readonly loadBalancerInfo: CfnEcsDeploymentGroup.LoadBalancerInfoProperty;
  /** How traffic is shifted. Default: `CodeDeployDefault.ECSAllAtOnce` */
  readonly deploymentConfigName?: string;
  /** Blue/green with traffic control */
  readonly deploymentStyle?: CfnEcsDeploymentGroup.DeploymentStyleProperty;
  /** The waits before and after the shift */
  readonly blueGreenDeploymentConfiguration?: CfnEcsDeploymentGroup.BlueGreenDeploymentConfigurationProperty;
  /** Alarms that stop a deployment */
  readonly alarmConfiguration?: CfnEcsDeploymentGroup.AlarmConfigurationProperty;
  /** For deployments by others; `Custom::EcsDeployment` always rolls back */
  readonly autoRollbackConfiguration?: CfnEcsDeploymentGroup.AutoRollbackConfigurationProperty;
  /** Notifications. No two share a name or a topic */
  readonly triggerConfigurations?: Array<CfnEcsDeploymentGroup.TriggerConfigurationsProperty>;
  /** Tags that others have added are left alone */
  readonly tags?: Array<CfnEcsDeploymentGroup.TagsProperty>;
  /** Take over the service's existing group. Delete then only releases it, until an update drops this property. Default: `false` */
  readonly adoptExisting?: boolean;
  /** What a failed pre-flight check does. `Strict` also fails on a warning that predicts an outage. Default: `Fail` */
  readonly preflight?: 'Strict' | 'Fail' | 'Warn' | 'Off';
  /** Accepted; it has no effect on ECS */
  readonly outdatedInstancesStrategy?: 'UPDATE' | 'IGNORE';
}

/** A `Custom::EcsDeploymentGroup`. `ref` is the group's name. */
export class CfnEcsDeploymentGroup extends cdk.CfnResource implements cdk.ITaggableV2 {
  /** The group's name */
  public readonly attrName: string;
  /** The group's ARN */
  public readonly attrArn: string;
  /** CodeDeploy's id for the group */
  public readonly attrId: string;
  /** The group that was live at this resource's last event */
  public readonly attrLiveTargetGroupArn: string;
  /** The other group, at the same moment */
  public readonly attrIdleTargetGroupArn: string;
  /** The first target group as a CloudWatch dimension, for metric math over both */
  public readonly attrTargetGroup1FullName: string;
  /** The second, likewise */
  public readonly attrTargetGroup2FullName: string;
  /** The last event's warnings; empty when it had none */
  public readonly attrWarnings: string;
  public readonly cdkTagManager: cdk.TagManager;

  constructor(scope: Construct, id: string, props: CfnEcsDeploymentGroupProps) {
    super(scope, id, custom.resourceProps('Custom::EcsDeploymentGroup', props));
    this.attrName = this.getAtt('Name').toString();
    this.attrArn = this.getAtt('Arn').toString();
    this.attrId = this.getAtt('Id').toString();
    this.attrLiveTargetGroupArn = this.getAtt('LiveTargetGroupArn').toString();
    this.attrIdleTargetGroupArn = this.getAtt('IdleTargetGroupArn').toString();
    this.attrTargetGroup1FullName = this.getAtt('TargetGroup1FullName').toString();
    this.attrTargetGroup2FullName = this.getAtt('TargetGroup2FullName').toString();
    this.attrWarnings = this.getAtt('Warnings').toString();
    this.cdkTagManager = custom.tagManager(this, props.tags);
  }
}

export namespace CfnEcsDeploymentGroup {
  export interface EcsServicesProperty {
    /** The cluster */
    readonly clusterName: string;
    /** The service */
    readonly serviceName: string;
  }

  export interface LoadBalancerInfoProperty {
    /** The pair and its listeners */
    readonly targetGroupPairInfoList: Array<CfnEcsDeploymentGroup.TargetGroupPairInfoListProperty>;
  }

  export interface TargetGroupPairInfoListProperty {
    /** The pair */
    readonly targetGroups: Array<CfnEcsDeploymentGroup.TargetGroupsProperty>;
    /** Where clients connect */
    readonly prodTrafficRoute: CfnEcsDeploymentGroup.ProdTrafficRouteProperty;
    /** Where a new release can be tried first */
    readonly testTrafficRoute?: CfnEcsDeploymentGroup.TestTrafficRouteProperty;
  }

  export interface TargetGroupsProperty {
    /** The target group */
    readonly name: string;
  }

  export interface ProdTrafficRouteProperty {
    /** The listener */
    readonly listenerArns: Array<string>;
  }

  export interface TestTrafficRouteProperty {
    /** The listener */
    readonly listenerArns: Array<string>;
  }

  export interface DeploymentStyleProperty {
    /** ECS has no other. Default: `BLUE_GREEN` */
    readonly deploymentType?: 'BLUE_GREEN';
    /** ECS has no other. Default: `WITH_TRAFFIC_CONTROL` */
    readonly deploymentOption?: 'WITH_TRAFFIC_CONTROL';
  }

  export interface BlueGreenDeploymentConfigurationProperty {
    /** Approval */
    readonly deploymentReadyOption?: CfnEcsDeploymentGroup.DeploymentReadyOptionProperty;
    /** The termination wait */
    readonly terminateBlueInstancesOnDeploymentSuccess?: CfnEcsDeploymentGroup.TerminateBlueInstancesOnDeploymentSuccessProperty;
  }

  export interface DeploymentReadyOptionProperty {
    /** `STOP_DEPLOYMENT` waits for an approval before traffic moves. Default: `CONTINUE_DEPLOYMENT` */
    readonly actionOnTimeout?: 'CONTINUE_DEPLOYMENT' | 'STOP_DEPLOYMENT';
    /** How long the approval may take; above 0 for `STOP_DEPLOYMENT`. Default: `0` */
    readonly waitTimeInMinutes?: number;
  }

  export interface TerminateBlueInstancesOnDeploymentSuccessProperty {
    /** ECS has no other. Default: `TERMINATE` */
    readonly action?: 'TERMINATE';
    /** How long the old tasks run on after traffic has moved. Default: `5` */
    readonly terminationWaitTimeInMinutes?: number;
  }

  export interface AlarmConfigurationProperty {
    /** Whether a firing alarm stops a deployment. Default: `false` */
    readonly enabled?: boolean;
    /** Go on when an alarm's state cannot be read. Default: `false` */
    readonly ignorePollAlarmFailure?: boolean;
    /** The alarms to watch */
    readonly alarms?: Array<CfnEcsDeploymentGroup.AlarmsProperty>;
  }

  export interface AlarmsProperty {
    /** A CloudWatch alarm's name */
    readonly name: string;
  }

  export interface AutoRollbackConfigurationProperty {
    /** Whether CodeDeploy rolls back by itself. Default: `false` */
    readonly enabled?: boolean;
    /** When it does */
    readonly events?: Array<'DEPLOYMENT_FAILURE' | 'DEPLOYMENT_STOP_ON_ALARM' | 'DEPLOYMENT_STOP_ON_REQUEST'>;
  }

  export interface TriggerConfigurationsProperty {
    /** The trigger's name */
    readonly triggerName: string;
    /** An SNS topic in the same Region */
    readonly triggerTargetArn: string;
    /** What is published */
    readonly triggerEvents: Array<'DeploymentStart' | 'DeploymentSuccess' | 'DeploymentFailure' | 'DeploymentStop' | 'DeploymentRollback' | 'DeploymentReady' | 'InstanceStart' | 'InstanceSuccess' | 'InstanceFailure' | 'InstanceReady'>;
  }

  export interface TagsProperty {
    /** Not starting with `aws:` or `cfn-bluegreen:` */
    readonly key: string;
    /** The tag's value */
    readonly value?: string;
  }
}
