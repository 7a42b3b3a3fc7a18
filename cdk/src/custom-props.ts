import { CfnResource, CfnResourceProps, Duration, TagManager, TagType, Tokenization } from 'aws-cdk-lib';
import { MAPS, TEMPLATE_NAMES } from './generated/spellings';

/** What every `Custom::` type takes besides its own properties. */
export interface CustomProps {
  /** The provider's `serviceToken`. */
  readonly serviceToken: string;

  /**
   * How long CloudFormation waits for an answer.
   * @default - an hour
   */
  readonly serviceTimeout?: Duration;
}

export function resourceProps(type: string, props: CustomProps): CfnResourceProps {
  return { type, properties: withTemplateNames({ ...props, serviceTimeout: props.serviceTimeout?.toSeconds() }) };
}

/** What lets `Tags.of` add to a resource's own tags. */
export function tagManager(resource: CfnResource, tags: { key: string; value?: string }[] = []): TagManager {
  const byKey = Object.fromEntries(tags.map((tag) => [tag.key, tag.value ?? '']));
  return new TagManager(TagType.KEY_VALUE, resource.cfnResourceType, byKey, { tagPropertyName: 'Tags' });
}

/** Renames members at every depth as a template spells them: `ecsService` becomes `ECSService`. */
export function withTemplateNames(struct: object): Record<string, unknown> {
  const renamed: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(struct)) {
    const templateName = TEMPLATE_NAMES.get(name) ?? name.charAt(0).toUpperCase() + name.slice(1);
    renamed[templateName] = MAPS.has(name) ? value : templateValue(value);
  }
  return renamed;
}

function templateValue(value: unknown): unknown {
  if (Array.isArray(value)) {
    return value.map(templateValue);
  }
  if (typeof value !== 'object' || value === null || Tokenization.isResolvable(value)) {
    return value;
  }
  return withTemplateNames(value);
}
