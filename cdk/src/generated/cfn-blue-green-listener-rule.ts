// Made by ./build.sh generate from the C property tables. Do not edit.
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as custom from '../custom-props';

/** Properties of `Custom::BlueGreenListenerRule`. */
export interface CfnBlueGreenListenerRuleProps extends custom.CustomProps {
  /** Another one is a replacement */
  readonly listenerArn: string;
  /** The lowest number is tried first */
  readonly priority: number;
  /** All must match. AWS allows a rule five values in all */
  readonly conditions: Array<CfnBlueGreenListenerRule.ConditionsProperty>;
  /** A forward to either group of the pair means "to whichever is live" */
  readonly actions: Array<CfnBlueGreenListenerRule.ActionsProperty>;
  /** Rewrites of the request */
  readonly transforms?: Array<CfnBlueGreenListenerRule.TransformsProperty>;
  /** Tags that others have added are left alone */
  readonly tags?: Array<CfnBlueGreenListenerRule.TagsProperty>;
  /** The pair, with the group that the service starts in first */
  readonly targetGroupArns: Array<string>;
  /** The service, which need not exist yet. Give its name as a literal: a `GetAtt` can be a cycle */
  readonly ecsService: CfnBlueGreenListenerRule.EcsServiceProperty;
  /** Take over the rule with this priority, if it forwards to the pair. Delete then only releases it, until an update drops this property. Default: `false` */
  readonly adoptExisting?: boolean;
}

/** A `Custom::BlueGreenListenerRule`. `ref` is the rule's ARN. */
export class CfnBlueGreenListenerRule extends cdk.CfnResource implements cdk.ITaggableV2 {
  /** The rule's ARN */
  public readonly attrRuleArn: string;
  /** Always `false` */
  public readonly attrIsDefault: string;
  /** The group that was live at this resource's last event */
  public readonly attrLiveTargetGroupArn: string;
  /** The other group, at the same moment */
  public readonly attrIdleTargetGroupArn: string;
  /** The last event's warnings; empty when it had none */
  public readonly attrWarnings: string;
  public readonly cdkTagManager: cdk.TagManager;

  constructor(scope: Construct, id: string, props: CfnBlueGreenListenerRuleProps) {
    super(scope, id, custom.resourceProps('Custom::BlueGreenListenerRule', props));
    this.attrRuleArn = this.getAtt('RuleArn').toString();
    this.attrIsDefault = this.getAtt('IsDefault').toString();
    this.attrLiveTargetGroupArn = this.getAtt('LiveTargetGroupArn').toString();
    this.attrIdleTargetGroupArn = this.getAtt('IdleTargetGroupArn').toString();
    this.attrWarnings = this.getAtt('Warnings').toString();
    this.cdkTagManager = custom.tagManager(this, props.tags);
  }
}

export namespace CfnBlueGreenListenerRule {
  export interface ConditionsProperty {
    /** What is matched */
    readonly field: 'host-header' | 'path-pattern' | 'http-header' | 'http-request-method' | 'query-string' | 'source-ip';
    /** Any one of them matches */
    readonly values?: Array<string>;
    /** The same, as regular expressions */
    readonly regexValues?: Array<string>;
    /** For `host-header` */
    readonly hostHeaderConfig?: CfnBlueGreenListenerRule.HostHeaderConfigProperty;
    /** For `path-pattern` */
    readonly pathPatternConfig?: CfnBlueGreenListenerRule.PathPatternConfigProperty;
    /** For `http-header` */
    readonly httpHeaderConfig?: CfnBlueGreenListenerRule.HttpHeaderConfigProperty;
    /** For `http-request-method` */
    readonly httpRequestMethodConfig?: CfnBlueGreenListenerRule.HttpRequestMethodConfigProperty;
    /** For `query-string` */
    readonly queryStringConfig?: CfnBlueGreenListenerRule.QueryStringConfigProperty;
    /** For `source-ip` */
    readonly sourceIpConfig?: CfnBlueGreenListenerRule.SourceIpConfigProperty;
  }

  export interface HostHeaderConfigProperty {
    /** Any one of them matches */
    readonly values?: Array<string>;
    /** The same, as regular expressions */
    readonly regexValues?: Array<string>;
  }

  export interface PathPatternConfigProperty {
    /** Any one of them matches */
    readonly values?: Array<string>;
    /** The same, as regular expressions */
    readonly regexValues?: Array<string>;
  }

  export interface HttpHeaderConfigProperty {
    /** The header */
    readonly httpHeaderName: string;
    /** Any one of them matches */
    readonly values?: Array<string>;
    /** The same, as regular expressions */
    readonly regexValues?: Array<string>;
  }

  export interface HttpRequestMethodConfigProperty {
    /** Any one of them matches */
    readonly values?: Array<string>;
  }

  export interface QueryStringConfigProperty {
    /** Any one of them matches */
    readonly values: Array<CfnBlueGreenListenerRule.ValuesProperty>;
  }

  export interface ValuesProperty {
    /** Left out, any key matches */
    readonly key?: string;
    /** The parameter's value */
    readonly value: string;
  }

  export interface SourceIpConfigProperty {
    /** Any one of them matches */
    readonly values?: Array<string>;
    /** For a dual-stack Network Load Balancer */
    readonly ipAddressType?: 'ipv4' | 'ipv6';
  }

  export interface ActionsProperty {
    /** What the action does */
    readonly type: 'forward' | 'redirect' | 'fixed-response' | 'authenticate-oidc' | 'authenticate-cognito' | 'jwt-validation';
    /** By default, the position in the list */
    readonly order?: number;
    /** For a `forward` to one group */
    readonly targetGroupArn?: string;
    /** For `forward` */
    readonly forwardConfig?: CfnBlueGreenListenerRule.ForwardConfigProperty;
    /** For `redirect` */
    readonly redirectConfig?: CfnBlueGreenListenerRule.RedirectConfigProperty;
    /** For `fixed-response` */
    readonly fixedResponseConfig?: CfnBlueGreenListenerRule.FixedResponseConfigProperty;
    /** For `authenticate-oidc` */
    readonly authenticateOidcConfig?: CfnBlueGreenListenerRule.AuthenticateOidcConfigProperty;
    /** For `authenticate-cognito` */
    readonly authenticateCognitoConfig?: CfnBlueGreenListenerRule.AuthenticateCognitoConfigProperty;
    /** For `jwt-validation` */
    readonly jwtValidationConfig?: CfnBlueGreenListenerRule.JwtValidationConfigProperty;
  }

  export interface ForwardConfigProperty {
    /** Where requests go */
    readonly targetGroups?: Array<CfnBlueGreenListenerRule.TargetGroupsProperty>;
    /** Keeps a client with one group */
    readonly targetGroupStickinessConfig?: CfnBlueGreenListenerRule.TargetGroupStickinessConfigProperty;
  }

  export interface TargetGroupsProperty {
    /** The target group */
    readonly targetGroupArn: string;
    /** The pair's weights count together; deployments decide how they are split */
    readonly weight?: number;
  }

  export interface TargetGroupStickinessConfigProperty {
    /** Can keep clients on the old group after a shift. Default: `false` */
    readonly enabled?: boolean;
    /** How long a client stays */
    readonly durationSeconds?: number;
  }

  export interface RedirectConfigProperty {
    /** Permanent or temporary */
    readonly statusCode: 'HTTP_301' | 'HTTP_302';
    /** Of the new URL. Default: `#{protocol}` */
    readonly protocol?: 'HTTP' | 'HTTPS' | '#{protocol}';
    /** Of the new URL. Default: `#{host}` */
    readonly host?: string;
    /** Of the new URL. Default: `#{port}` */
    readonly port?: string;
    /** Of the new URL. Default: `/#{path}` */
    readonly path?: string;
    /** Of the new URL. Default: `#{query}` */
    readonly query?: string;
  }

  export interface FixedResponseConfigProperty {
    /** The response's status */
    readonly statusCode: string;
    /** The response's type. Default: `text/plain` */
    readonly contentType?: 'text/plain' | 'text/css' | 'text/html' | 'application/javascript' | 'application/json';
    /** The response's body */
    readonly messageBody?: string;
  }

  export interface AuthenticateOidcConfigProperty {
    /** The identity provider's issuer URL */
    readonly issuer: string;
    /** Its authorization URL */
    readonly authorizationEndpoint: string;
    /** Its token URL */
    readonly tokenEndpoint: string;
    /** Its user info URL */
    readonly userInfoEndpoint: string;
    /** The OAuth client's id */
    readonly clientId: string;
    /** Pass it as a `NoEcho` parameter. When left out, the present secret stays */
    readonly clientSecret?: string;
    /** Accepted; leaving `ClientSecret` out has the same effect */
    readonly useExistingClientSecret?: boolean;
    /** The session cookie's name. Default: `AWSELBAuthSessionCookie` */
    readonly sessionCookieName?: string;
    /** The claims to ask for. Default: `openid` */
    readonly scope?: string;
    /** In seconds. Default: `604800` */
    readonly sessionTimeout?: number;
    /** More query parameters for the authorization endpoint */
    readonly authenticationRequestExtraParams?: Record<string, string>;
    /** What happens to a request without a session. Default: `authenticate` */
    readonly onUnauthenticatedRequest?: 'authenticate' | 'allow' | 'deny';
  }

  export interface AuthenticateCognitoConfigProperty {
    /** The user pool */
    readonly userPoolArn: string;
    /** Its client's id */
    readonly userPoolClientId: string;
    /** Its domain, or the domain's prefix */
    readonly userPoolDomain: string;
    /** The session cookie's name. Default: `AWSELBAuthSessionCookie` */
    readonly sessionCookieName?: string;
    /** The claims to ask for. Default: `openid` */
    readonly scope?: string;
    /** In seconds. Default: `604800` */
    readonly sessionTimeout?: number;
    /** More query parameters for the authorization endpoint */
    readonly authenticationRequestExtraParams?: Record<string, string>;
    /** What happens to a request without a session. Default: `authenticate` */
    readonly onUnauthenticatedRequest?: 'authenticate' | 'allow' | 'deny';
  }

  export interface JwtValidationConfigProperty {
    /** Where the signing keys are published */
    readonly jwksEndpoint: string;
    /** The token's issuer */
    readonly issuer: string;
    /** More claims to check */
    readonly additionalClaims?: Array<CfnBlueGreenListenerRule.AdditionalClaimsProperty>;
  }

  export interface AdditionalClaimsProperty {
    /** How the claim is written */
    readonly format: 'single-string' | 'string-array' | 'space-separated-values';
    /** The claim */
    readonly name: string;
    /** What it must hold */
    readonly values: Array<string>;
  }

  export interface TransformsProperty {
    /** What is rewritten */
    readonly type: 'host-header-rewrite' | 'url-rewrite';
    /** For `host-header-rewrite` */
    readonly hostHeaderRewriteConfig?: CfnBlueGreenListenerRule.HostHeaderRewriteConfigProperty;
    /** For `url-rewrite` */
    readonly urlRewriteConfig?: CfnBlueGreenListenerRule.UrlRewriteConfigProperty;
  }

  export interface HostHeaderRewriteConfigProperty {
    /** The replacements */
    readonly rewrites: Array<CfnBlueGreenListenerRule.RewritesProperty>;
  }

  export interface RewritesProperty {
    /** What is replaced */
    readonly regex: string;
    /** What replaces it */
    readonly replace: string;
  }

  export interface UrlRewriteConfigProperty {
    /** The replacements */
    readonly rewrites: Array<CfnBlueGreenListenerRule.RewritesProperty>;
  }

  export interface TagsProperty {
    /** Not starting with `aws:` or `cfn-bluegreen:` */
    readonly key: string;
    /** The tag's value */
    readonly value?: string;
  }

  export interface EcsServiceProperty {
    /** The cluster */
    readonly clusterName: string;
    /** The service */
    readonly serviceName: string;
  }
}
