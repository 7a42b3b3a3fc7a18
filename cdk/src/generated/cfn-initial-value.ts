// Made by ./build.sh generate from the C property tables. Do not edit.
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as custom from '../custom-props';

/** Properties of `Custom::InitialValue`. */
export interface CfnInitialValueProps extends custom.CustomProps {
  /** From 1 to 1,000 bytes, counted as JSON escapes them. Later changes are ignored */
  readonly value: string;
}

/** A `Custom::InitialValue`. `ref` is the value that the resource was created with. */
export class CfnInitialValue extends cdk.CfnResource {
  /** The value that the resource was created with */
  public readonly attrValue: string;

  constructor(scope: Construct, id: string, props: CfnInitialValueProps) {
    super(scope, id, custom.resourceProps('Custom::InitialValue', props));
    this.attrValue = this.getAtt('Value').toString();
  }
}
