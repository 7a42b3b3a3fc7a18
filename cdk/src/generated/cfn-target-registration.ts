// Made by ./build.sh generate from the C property tables. Do not edit.
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as custom from '../custom-props';

/** Properties of `Custom::TargetRegistration`. */
export interface CfnTargetRegistrationProps extends custom.CustomProps {
  /** A group that ECS does not manage. Another one is a replacement */
  readonly targetGroupArn: string;
  /** What is kept registered; may be empty */
  readonly targets: Array<CfnTargetRegistration.TargetsProperty>;
  /** By default `Healthy` when an update removes a target, else `Registered` */
  readonly waitFor?: 'Registered' | 'Healthy';
  /** How long new targets may take. Default: `10` */
  readonly timeoutMinutes?: number;
}

/** A `Custom::TargetRegistration`. `ref` is an id that names the target group. */
export class CfnTargetRegistration extends cdk.CfnResource {
  /** The target group's ARN */
  public readonly attrTargetGroupArn: string;
  /** The last event's warnings; empty when it had none */
  public readonly attrWarnings: string;

  constructor(scope: Construct, id: string, props: CfnTargetRegistrationProps) {
    super(scope, id, custom.resourceProps('Custom::TargetRegistration', props));
    this.attrTargetGroupArn = this.getAtt('TargetGroupArn').toString();
    this.attrWarnings = this.getAtt('Warnings').toString();
  }
}

export namespace CfnTargetRegistration {
  export interface TargetsProperty {
    /** The instance, IP address, function or Application Load Balancer */
    readonly id: string;
    /** By default, the target group's */
    readonly port?: number;
    /** `all` for an address outside the VPC */
    readonly availabilityZone?: string;
    /** For a QUIC target group */
    readonly quicServerId?: string;
  }
}
