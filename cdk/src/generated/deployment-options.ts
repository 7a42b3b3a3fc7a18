// Made by ./build.sh generate from the C property tables. Do not edit.
import { CfnBlueGreenService } from './cfn-blue-green-service';

/** How a new release is deployed. */
export interface DeploymentOptions {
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
