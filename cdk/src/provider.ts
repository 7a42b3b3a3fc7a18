import * as path from 'node:path';
import { Fn, Lazy, Names, Stack } from 'aws-cdk-lib';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as logs from 'aws-cdk-lib/aws-logs';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import * as sns from 'aws-cdk-lib/aws-sns';
import { CfnInclude } from 'aws-cdk-lib/cloudformation-include';
import { Construct } from 'constructs';

const ASSETS = path.join(__dirname, '..', 'assets');
const DEFAULT_PROVIDER_ID = 'BlueGreenProvider';

/** The Lambda function that serves the `Custom::` types. */
export interface IBlueGreenProvider {
  /** The function's ARN. CloudFormation never lets a resource change it. */
  readonly serviceToken: string;

  /** Lets the provider pass this task definition's roles to ECS, unless its permissions are set elsewhere. */
  grantPassRoles(taskDefinition: ecs.TaskDefinition): void;
}

export interface BlueGreenProviderProps {
  /**
   * Names the function, its layer, its log group and the export. It cannot change once the provider is in use.
   * @default - made from the stack's name and this construct's path
   */
  readonly providerName?: string;

  /** @default Architecture.X86_64 */
  readonly architecture?: lambda.Architecture;

  /**
   * The task and execution roles of services in other stacks. Wildcards are allowed.
   * @default - only the roles of the services that it serves in its own stack
   */
  readonly taskRoleArns?: string[];

  /**
   * The roles that a deployment group may use. Wildcards are allowed.
   * @default - any role
   */
  readonly passRoleArns?: string[];

  /**
   * Whether a deployment may borrow instances from an Auto Scaling group.
   * @default false
   */
  readonly allowSurge?: boolean;

  /**
   * Hears of each failure, each warning and each deployment that waits for approval.
   * @default - none
   */
  readonly notificationTopic?: sns.ITopic;

  /**
   * For the function's role.
   * @default - none
   */
  readonly permissionsBoundary?: iam.IManagedPolicy;

  /** @default RetentionDays.THREE_MONTHS */
  readonly logRetention?: logs.RetentionDays;
}

/** Deploys the provider from the template and the layers that are in this package. */
export class BlueGreenProvider extends Construct implements IBlueGreenProvider {
  /** The provider of this scope's stack, which is made at the first call. */
  public static of(scope: Construct): IBlueGreenProvider {
    const stack = Stack.of(scope);
    const existing = stack.node.tryFindChild(DEFAULT_PROVIDER_ID);
    return existing instanceof BlueGreenProvider ? existing : new BlueGreenProvider(stack, DEFAULT_PROVIDER_ID);
  }

  /**
   * A provider that is installed already, found by its export.
   * @param providerName Its `Name`, which is `cfn-bluegreen` unless another was chosen
   */
  public static fromProviderName(providerName: string): IBlueGreenProvider {
    return new InstalledProvider(Fn.importValue(`${providerName}-ServiceToken`));
  }

  /** A provider that is installed already, by its function's ARN. */
  public static fromServiceToken(serviceToken: string): IBlueGreenProvider {
    return new InstalledProvider(serviceToken);
  }

  public readonly serviceToken: string;
  private readonly taskRoleArns: string[];
  private readonly taskDefinitions: ecs.TaskDefinition[] = [];

  constructor(scope: Construct, id: string, props: BlueGreenProviderProps = {}) {
    super(scope, id);
    this.taskRoleArns = props.taskRoleArns ?? [];

    const architecture = (props.architecture ?? lambda.Architecture.X86_64).name;
    const layer = new Asset(this, 'LayerZip', { path: path.join(ASSETS, `cfn-bluegreen-${architecture}.zip`) });
    const code = new Asset(this, 'FunctionZip', { path: path.join(ASSETS, 'cfn-bluegreen-function.zip') });
    const template = new CfnInclude(this, 'Default', {
      templateFile: path.join(ASSETS, 'provider.yaml'),
      preserveLogicalIds: false,
      parameters: {
        Name: props.providerName ?? Names.uniqueResourceName(this, { maxLength: 64, separator: '-' }),
        CodeBucket: layer.s3BucketName,
        LayerKey: layer.s3ObjectKey,
        FunctionKey: code.s3ObjectKey,
        Architecture: architecture,
        PassRoleArns: props.passRoleArns ?? ['*'],
        TaskRoleArns: Lazy.list({ produce: () => this.rolesToPass() }),
        NotificationTopicArn: props.notificationTopic?.topicArn ?? '',
        PermissionsBoundaryArn: props.permissionsBoundary?.managedPolicyArn ?? '',
        AllowSurge: String(props.allowSurge ?? false),
        LogRetentionDays: props.logRetention ?? logs.RetentionDays.THREE_MONTHS,
      },
    });

    // The template decides these from its parameters. Here those can refer to resources, which a condition cannot.
    const decide = (condition: string, holds: boolean) => {
      template.getCondition(condition).expression = Fn.conditionEquals(String(holds), 'true');
    };
    decide('HasTopic', props.notificationTopic !== undefined);
    decide('HasBoundary', props.permissionsBoundary !== undefined);
    // Even with no service left, because the update that removes the last one changes the role before it deletes it.
    decide('ServicesAreAllowed', true);

    if (props.logRetention === logs.RetentionDays.INFINITE) {
      template.getResource('LogGroup').addPropertyDeletionOverride('RetentionInDays');
    }
    this.serviceToken = template.getResource('Function').getAtt('Arn').toString();
  }

  public grantPassRoles(taskDefinition: ecs.TaskDefinition): void {
    if (Stack.of(taskDefinition) === Stack.of(this)) {
      this.taskDefinitions.push(taskDefinition);
      return;
    }
    if (this.taskRoleArns.length === 0) {
      throw new Error(
        `${this.node.path} cannot refer to the roles of ${taskDefinition.node.path}, which is in another stack. ` +
          'Give the provider taskRoleArns that cover them',
      );
    }
  }

  /** Read at synthesis, because a task definition makes its execution role only once something needs it. */
  private rolesToPass(): string[] {
    const roles = this.taskDefinitions.flatMap((definition) => [definition.taskRole, definition.executionRole]);
    const arns = new Set([...this.taskRoleArns, ...roles.flatMap((role) => role?.roleArn ?? [])]);
    if (arns.size === 0) {
      // IAM refuses a statement that names no resource.
      return [Stack.of(this).formatArn({ service: 'iam', region: '', resource: 'role/cfn-bluegreen/no-such-role' })];
    }
    return [...arns];
  }
}

class InstalledProvider implements IBlueGreenProvider {
  constructor(public readonly serviceToken: string) {}

  public grantPassRoles(): void {
    // Its own TaskRoleArns decides. The provider names that parameter when a role is not covered.
  }
}
