// Made by ./build.sh generate from the C property tables. Do not edit.
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';
import * as custom from '../custom-props';

/** Properties of `Custom::BlueGreenListener`. */
export interface CfnBlueGreenListenerProps extends custom.CustomProps {
  /** Another one is a replacement, and needs another pair */
  readonly loadBalancerArn: string;
  /** Where clients connect */
  readonly port: number;
  /** What clients speak */
  readonly protocol: 'HTTP' | 'HTTPS' | 'TCP' | 'TLS' | 'UDP' | 'TCP_UDP' | 'QUIC' | 'TCP_QUIC';
  /** A forward to either group of the pair means "to whichever is live" */
  readonly defaultActions: Array<CfnBlueGreenListener.DefaultActionsProperty>;
  /** The default certificate; more are a native `ListenerCertificate` */
  readonly certificates?: Array<CfnBlueGreenListener.CertificatesProperty>;
  /** For HTTPS and TLS; by default `ELBSecurityPolicy-2016-08` */
  readonly sslPolicy?: string;
  /** For TLS */
  readonly alpnPolicy?: Array<'HTTP1Only' | 'HTTP2Only' | 'HTTP2Optional' | 'HTTP2Preferred' | 'None'>;
  /** Client certificates, for HTTPS */
  readonly mutualAuthentication?: CfnBlueGreenListener.MutualAuthenticationProperty;
  /** Not for TLS or UDP. A removed one goes back to its default */
  readonly listenerAttributes?: Array<CfnBlueGreenListener.ListenerAttributesProperty>;
  /** Tags that others have added are left alone */
  readonly tags?: Array<CfnBlueGreenListener.TagsProperty>;
  /** The pair, with the group that the service starts in first */
  readonly targetGroupArns: Array<string>;
  /** The service, which need not exist yet. Give its name as a literal: a `GetAtt` can be a cycle */
  readonly ecsService: CfnBlueGreenListener.EcsServiceProperty;
  /** Take over the listener on this port, if it forwards to the pair. Delete then only releases it, until an update drops this property. Default: `false` */
  readonly adoptExisting?: boolean;
}

/** A `Custom::BlueGreenListener`. `ref` is the listener's ARN. */
export class CfnBlueGreenListener extends cdk.CfnResource implements cdk.ITaggableV2 {
  /** The listener's ARN */
  public readonly attrListenerArn: string;
  /** What ECS's own blue/green takes as `ProductionListenerRule` or `TestListenerRule`: the ARN of the default rule, or on a Network Load Balancer of the listener */
  public readonly attrDefaultRuleArn: string;
  /** The group that was live at this resource's last event */
  public readonly attrLiveTargetGroupArn: string;
  /** The other group, at the same moment */
  public readonly attrIdleTargetGroupArn: string;
  /** The last event's warnings; empty when it had none */
  public readonly attrWarnings: string;
  public readonly cdkTagManager: cdk.TagManager;

  constructor(scope: Construct, id: string, props: CfnBlueGreenListenerProps) {
    super(scope, id, custom.resourceProps('Custom::BlueGreenListener', props));
    this.attrListenerArn = this.getAtt('ListenerArn').toString();
    this.attrDefaultRuleArn = this.getAtt('DefaultRuleArn').toString();
    this.attrLiveTargetGroupArn = this.getAtt('LiveTargetGroupArn').toString();
    this.attrIdleTargetGroupArn = this.getAtt('IdleTargetGroupArn').toString();
    this.attrWarnings = this.getAtt('Warnings').toString();
    this.cdkTagManager = custom.tagManager(this, props.tags);
  }
}

export namespace CfnBlueGreenListener {
  export interface DefaultActionsProperty {
    /** What the action does */
    readonly type: 'forward' | 'redirect' | 'fixed-response' | 'authenticate-oidc' | 'authenticate-cognito' | 'jwt-validation';
    /** By default, the position in the list */
    readonly order?: number;
    /** For a `forward` to one group */
    readonly targetGroupArn?: string;
    /** For `forward` */
    readonly forwardConfig?: CfnBlueGreenListener.ForwardConfigProperty;
    /** For `redirect` */
    readonly redirectConfig?: CfnBlueGreenListener.RedirectConfigProperty;
    /** For `fixed-response` */
    readonly fixedResponseConfig?: CfnBlueGreenListener.FixedResponseConfigProperty;
    /** For `authenticate-oidc` */
    readonly authenticateOidcConfig?: CfnBlueGreenListener.AuthenticateOidcConfigProperty;
    /** For `authenticate-cognito` */
    readonly authenticateCognitoConfig?: CfnBlueGreenListener.AuthenticateCognitoConfigProperty;
    /** For `jwt-validation` */
    readonly jwtValidationConfig?: CfnBlueGreenListener.JwtValidationConfigProperty;
  }

  export interface ForwardConfigProperty {
    /** Where requests go */
    readonly targetGroups?: Array<CfnBlueGreenListener.TargetGroupsProperty>;
    /** Keeps a client with one group */
    readonly targetGroupStickinessConfig?: CfnBlueGreenListener.TargetGroupStickinessConfigProperty;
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
    readonly additionalClaims?: Array<CfnBlueGreenListener.AdditionalClaimsProperty>;
  }

  export interface AdditionalClaimsProperty {
    /** How the claim is written */
    readonly format: 'single-string' | 'string-array' | 'space-separated-values';
    /** The claim */
    readonly name: string;
    /** What it must hold */
    readonly values: Array<string>;
  }

  export interface CertificatesProperty {
    /** In ACM or IAM */
    readonly certificateArn: string;
  }

  export interface MutualAuthenticationProperty {
    /** What is done with a client's certificate. Default: `off` */
    readonly mode?: 'off' | 'passthrough' | 'verify';
    /** For `verify` */
    readonly trustStoreArn?: string;
    /** For `verify` */
    readonly ignoreClientCertificateExpiry?: boolean;
    /** For `verify` */
    readonly advertiseTrustStoreCaNames?: 'on' | 'off';
  }

  export interface ListenerAttributesProperty {
    /** Such as `tcp.idle_timeout.seconds` */
    readonly key: string;
    /** The attribute's value */
    readonly value?: string;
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
