# Valid properties of every type, tidily written. Tests derive untidy and invalid ones from them.
EcsDeploymentGroup:
  ApplicationName: app
  ServiceRoleArn: arn:aws:iam::111122223333:role/deploy
  ECSServices:
    - &service {ClusterName: main, ServiceName: "arn:aws:ecs:us-east-1:111122223333:service/main/web"}
  LoadBalancerInfo:
    TargetGroupPairInfoList:
      - TargetGroups:
          - Name: blue
          - Name: &green arn:aws:elasticloadbalancing:us-east-1:111122223333:targetgroup/green/0123456789abcdef
        ProdTrafficRoute:
          ListenerArns:
            - &listener arn:aws:elasticloadbalancing:us-east-1:111122223333:listener/app/front/0123/4567
  BlueGreenDeploymentConfiguration:
    DeploymentReadyOption: {ActionOnTimeout: CONTINUE_DEPLOYMENT, WaitTimeInMinutes: 0}
  AutoRollbackConfiguration: {Enabled: true, Events: [DEPLOYMENT_FAILURE]}
  Tags: [{Key: team, Value: web}]
  TerminationHookEnabled: false
  AutoScalingGroups: []
TargetGroupAssociation:
  ListenerArns: [*listener]
  TargetGroupArns: [blue, *green]
  ECSService: *service
  Priority: 10
EcsDeployment:
  ApplicationName: arn:aws:codedeploy:us-east-1:111122223333:application:app
  DeploymentGroupName: web
  TaskDefinition: web:2
  ContainerPort: 80
  NetworkConfiguration: {AwsvpcConfiguration: {Subnets: [subnet-1], AssignPublicIp: ENABLED}}
  Hooks: {BeforeInstall: check}
  WaitFor: None
  Capacity: {Check: "Off"}
InitialValue:
  Value: web:1
BlueGreenListener:
  LoadBalancerArn: arn:aws:elasticloadbalancing:us-east-1:111122223333:loadbalancer/app/front/0123
  Port: 80
  Protocol: HTTP
  DefaultActions:
    - Type: redirect
      RedirectConfig: {StatusCode: HTTP_301, Protocol: "#{protocol}", Port: 443}
  TargetGroupArns: [blue, *green]
  ECSService: *service
  AdoptExisting: true
BlueGreenListenerRule:
  ListenerArn: *listener
  Priority: 1
  Conditions: [{Field: path-pattern, Values: [/api/*]}]
  Actions:
    - Type: authenticate-oidc
      AuthenticateOidcConfig:
        Issuer: https://id.example
        AuthorizationEndpoint: https://id.example/authorize
        TokenEndpoint: https://id.example/token
        UserInfoEndpoint: https://id.example/user
        ClientId: web
        ClientSecret: not-a-real-secret
        AuthenticationRequestExtraParams: {prompt: login}
    - Type: forward
      ForwardConfig: {TargetGroups: [{TargetGroupArn: blue, Weight: 1}]}
  TargetGroupArns: [blue, *green]
  ECSService: *service
TargetRegistration:
  TargetGroupArn: blue
  Targets: [{Id: 10.0.0.1, Port: 8080}]
  WaitFor: Healthy
BlueGreenService:
  Cluster: main
  ServiceName: web
  TaskDefinition: web:2
  DesiredCount: 2
  LaunchType: FARGATE
  LoadBalancers: [{TargetGroupArn: *green, ContainerName: web, ContainerPort: 80}]
  DeploymentConfiguration: {MaximumPercent: 200, Alarms: {Enable: false}}
  Deployment: {ApplicationName: app}
