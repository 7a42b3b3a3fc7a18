/** The native resources behind the L2 constructs, and how one becomes a custom resource. */

import { CfnResource, Stack } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { withTemplateNames } from './custom-props';

const converted = new WeakSet<CfnResource>();

/** The L1 resource of an L2 construct, which must be defined in the same stack as `user`. */
export function nativeOf(construct: IConstruct, user: IConstruct): CfnResource {
  const resource = construct.node.defaultChild;
  if (!CfnResource.isCfnResource(resource) || resource.stack !== Stack.of(user)) {
    throw new Error(
      `${user.node.path}: ${construct.node.path} must be defined in this stack, and not imported or in another one`,
    );
  }
  return resource;
}

/**
 * Gives a resource another type, and more properties, in the template alone. The construct stays as it is, so all
 * that refers to it or changes it goes on working.
 */
export function convert(resource: CfnResource, type: string, properties: object): void {
  if (converted.has(resource)) {
    throw new Error(
      `${resource.node.path} is given to BlueGreen twice. Services that share a listener each give their own rules`,
    );
  }
  converted.add(resource);

  // CloudFormation refuses to change the type of a logical id.
  resource.overrideLogicalId(`${resource.stack.resolve(resource.logicalId) as string}BlueGreen`);
  resource.addOverride('Type', type);
  for (const [name, value] of Object.entries(withTemplateNames(properties))) {
    if (value !== undefined) {
      resource.addPropertyOverride(name, value);
    }
  }
}

/** A value as the template will have it, in a form that can be compared and searched. */
export function rendered(scope: IConstruct, value: unknown): string {
  return JSON.stringify(Stack.of(scope).resolve(value) ?? null);
}
