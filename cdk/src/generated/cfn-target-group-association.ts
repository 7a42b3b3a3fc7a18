// Made by ./build.sh generate from the C property tables. Do not edit.
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as custom from '../custom-props';

/** Properties of `Custom::TargetGroupAssociation`. */
export interface CfnTargetGroupAssociationProps extends custom.CustomProps {
  /** Listeners of one Application Load Balancer */
  readonly listenerArns: Array<string>;
  /** The pair, with the group that the service starts in first */
  readonly targetGroupArns: Array<string>;
  /** The service, which need not exist yet. Give its name as a literal: a `GetAtt` can be a cycle */
  readonly ecsService: CfnTargetGroupAssociation.EcsServiceProperty;
  /** Of the rule that is made on a listener with no action for the pair. By default, the highest free number */
  readonly priority?: number;
}

/** A `Custom::TargetGroupAssociation`. `ref` is an id that never changes. */
export class CfnTargetGroupAssociation extends cdk.CfnResource {
  /** The load balancer, which both groups now list */
  public readonly attrLoadBalancerArn: string;
  /** The group that was live at this resource's last event */
  public readonly attrLiveTargetGroupArn: string;
  /** The other group, at the same moment */
  public readonly attrIdleTargetGroupArn: string;
  /** The first of the pair */
  public readonly attrTargetGroup1Arn: string;
  /** The second of the pair */
  public readonly attrTargetGroup2Arn: string;
  /** The last event's warnings; empty when it had none */
  public readonly attrWarnings: string;

  constructor(scope: Construct, id: string, props: CfnTargetGroupAssociationProps) {
    super(scope, id, custom.resourceProps('Custom::TargetGroupAssociation', props));
    this.attrLoadBalancerArn = this.getAtt('LoadBalancerArn').toString();
    this.attrLiveTargetGroupArn = this.getAtt('LiveTargetGroupArn').toString();
    this.attrIdleTargetGroupArn = this.getAtt('IdleTargetGroupArn').toString();
    this.attrTargetGroup1Arn = this.getAtt('TargetGroup1Arn').toString();
    this.attrTargetGroup2Arn = this.getAtt('TargetGroup2Arn').toString();
    this.attrWarnings = this.getAtt('Warnings').toString();
  }
}

export namespace CfnTargetGroupAssociation {
  export interface EcsServiceProperty {
    /** The cluster */
    readonly clusterName: string;
    /** The service */
    readonly serviceName: string;
  }
}
