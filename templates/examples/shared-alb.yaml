AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  Two Fargate services on one HTTPS listener, each deployed blue/green on its own: an API chosen by path,
  and an admin site chosen by host name, behind an OpenID Connect login. The provider's TaskRoleArns must
  cover ExecutionRole.

Parameters:
  VpcId:
    Type: AWS::EC2::VPC::Id
  SubnetIds:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Public subnets in at least two zones
  CertificateArn:
    Type: String
    Description: An ACM certificate for the load balancer
  ApiImage:
    Type: String
    Description: The API's container image, which answers HTTP on port 80
  AdminImage:
    Type: String
    Description: The admin site's container image, which answers HTTP on port 80
  ApiPath:
    Type: String
    Default: /api/*
  AdminHost:
    Type: String
    Default: admin.example.com
  OidcIssuer:
    Type: String
    Description: The identity provider's URL. Check the three endpoints in AdminRule against its documents
    Default: https://login.example.com
  OidcClientId:
    Type: String
  OidcClientSecret:
    Type: String
    Description: A parameter, because CloudFormation resolves no secrets for custom resources
    NoEcho: true

Resources:
  # --- Shared by both services ---

  LoadBalancerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Clients of the load balancer
      VpcId: !Ref VpcId
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 0.0.0.0/0}

  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      Type: application
      Subnets: !Ref SubnetIds
      SecurityGroups: [!Ref LoadBalancerSecurityGroup]

  # The default action forwards to no group, so the native type is safe.
  Listener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTPS
      Port: 443
      SslPolicy: ELBSecurityPolicy-TLS13-1-2-2021-06
      Certificates:
        - CertificateArn: !Ref CertificateArn
      DefaultActions:
        - Type: fixed-response
          FixedResponseConfig: {StatusCode: "404"}

  Cluster:
    Type: AWS::ECS::Cluster

  LogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: 30

  ExecutionRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: ecs-tasks.amazonaws.com}
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy

  TaskSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: The tasks, reached only through the load balancer
      VpcId: !Ref VpcId
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 80, ToPort: 80, SourceSecurityGroupId: !Ref LoadBalancerSecurityGroup}

  Application:
    Type: AWS::CodeDeploy::Application
    Properties:
      ComputePlatform: ECS

  CodeDeployRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: codedeploy.amazonaws.com}
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/AWSCodeDeployRoleForECS

  # --- The API ---

  ApiBlueTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref VpcId
      TargetType: ip
      Protocol: HTTP
      Port: 80
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2

  ApiGreenTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref VpcId
      TargetType: ip
      Protocol: HTTP
      Port: 80
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2

  # A forward to either group means "to whichever is live", so this can be edited after any deployment.
  ApiRule:
    Type: Custom::BlueGreenListenerRule
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ListenerArn: !Ref Listener
      Priority: 20
      Conditions:
        - Field: path-pattern
          PathPatternConfig:
            Values: [!Ref ApiPath]
      Actions:
        - Type: forward
          TargetGroupArn: !Ref ApiBlueTargetGroup
      TargetGroupArns: [!Ref ApiBlueTargetGroup, !Ref ApiGreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: api}

  ApiTaskDefinition:
    Type: AWS::ECS::TaskDefinition
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain # a rollback needs the earlier revision
    Properties:
      Family: !Sub ${AWS::StackName}-api
      RequiresCompatibilities: [FARGATE]
      NetworkMode: awsvpc
      Cpu: "256"
      Memory: "512"
      ExecutionRoleArn: !GetAtt ExecutionRole.Arn
      ContainerDefinitions:
        - Name: api
          Image: !Ref ApiImage
          PortMappings:
            - ContainerPort: 80
          LogConfiguration:
            LogDriver: awslogs
            Options:
              awslogs-group: !Ref LogGroup
              awslogs-region: !Ref AWS::Region
              awslogs-stream-prefix: api

  ApiService:
    Type: Custom::BlueGreenService
    DependsOn: ApiRule # ECS refuses a target group that no listener uses
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ServiceName: api # literal, because a GetAtt from the listeners would be a cycle
      Cluster: !Ref Cluster
      LaunchType: FARGATE
      DesiredCount: 2
      TaskDefinition: !Ref ApiTaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: ENABLED
          Subnets: !Ref SubnetIds
          SecurityGroups: [!Ref TaskSecurityGroup]
      HealthCheckGracePeriodSeconds: 60 # longer than your container takes to start
      LoadBalancers:
        - {TargetGroupArn: !Ref ApiBlueTargetGroup, ContainerName: api, ContainerPort: 80}
      Deployment: {ApplicationName: !Ref Application}

  ApiDeploymentGroup:
    Type: Custom::EcsDeploymentGroup
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ApplicationName: !Ref Application
      ServiceRoleArn: !GetAtt CodeDeployRole.Arn
      ECSServices:
        - {ClusterName: !Ref Cluster, ServiceName: !GetAtt ApiService.Name}
      LoadBalancerInfo:
        TargetGroupPairInfoList:
          - TargetGroups:
              - Name: !GetAtt ApiBlueTargetGroup.TargetGroupName
              - Name: !GetAtt ApiGreenTargetGroup.TargetGroupName
            ProdTrafficRoute:
              ListenerArns: [!Ref Listener]

  # --- The admin site ---

  AdminBlueTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref VpcId
      TargetType: ip
      Protocol: HTTP
      Port: 80
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2

  AdminGreenTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref VpcId
      TargetType: ip
      Protocol: HTTP
      Port: 80
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2

  AdminRule:
    Type: Custom::BlueGreenListenerRule
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ListenerArn: !Ref Listener
      Priority: 10
      Conditions:
        - Field: host-header
          HostHeaderConfig:
            Values: [!Ref AdminHost]
      Actions:
        - Type: authenticate-oidc
          Order: 1
          AuthenticateOidcConfig:
            Issuer: !Ref OidcIssuer
            AuthorizationEndpoint: !Sub ${OidcIssuer}/authorize
            TokenEndpoint: !Sub ${OidcIssuer}/token
            UserInfoEndpoint: !Sub ${OidcIssuer}/userinfo
            ClientId: !Ref OidcClientId
            ClientSecret: !Ref OidcClientSecret
        - Type: forward
          Order: 2
          TargetGroupArn: !Ref AdminBlueTargetGroup
      TargetGroupArns: [!Ref AdminBlueTargetGroup, !Ref AdminGreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: admin}

  AdminTaskDefinition:
    Type: AWS::ECS::TaskDefinition
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain # a rollback needs the earlier revision
    Properties:
      Family: !Sub ${AWS::StackName}-admin
      RequiresCompatibilities: [FARGATE]
      NetworkMode: awsvpc
      Cpu: "256"
      Memory: "512"
      ExecutionRoleArn: !GetAtt ExecutionRole.Arn
      ContainerDefinitions:
        - Name: admin
          Image: !Ref AdminImage
          PortMappings:
            - ContainerPort: 80
          LogConfiguration:
            LogDriver: awslogs
            Options:
              awslogs-group: !Ref LogGroup
              awslogs-region: !Ref AWS::Region
              awslogs-stream-prefix: admin

  AdminService:
    Type: Custom::BlueGreenService
    DependsOn: AdminRule
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ServiceName: admin
      Cluster: !Ref Cluster
      LaunchType: FARGATE
      DesiredCount: 2
      TaskDefinition: !Ref AdminTaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: ENABLED
          Subnets: !Ref SubnetIds
          SecurityGroups: [!Ref TaskSecurityGroup]
      HealthCheckGracePeriodSeconds: 60 # longer than your container takes to start
      LoadBalancers:
        - {TargetGroupArn: !Ref AdminBlueTargetGroup, ContainerName: admin, ContainerPort: 80}
      Deployment: {ApplicationName: !Ref Application}

  AdminDeploymentGroup:
    Type: Custom::EcsDeploymentGroup
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ApplicationName: !Ref Application
      ServiceRoleArn: !GetAtt CodeDeployRole.Arn
      ECSServices:
        - {ClusterName: !Ref Cluster, ServiceName: !GetAtt AdminService.Name}
      LoadBalancerInfo:
        TargetGroupPairInfoList:
          - TargetGroups:
              - Name: !GetAtt AdminBlueTargetGroup.TargetGroupName
              - Name: !GetAtt AdminGreenTargetGroup.TargetGroupName
            ProdTrafficRoute:
              ListenerArns: [!Ref Listener]

Outputs:
  DnsName:
    Description: Where clients connect
    Value: !GetAtt LoadBalancer.DNSName
  Warnings:
    Description: What the provider warned of. Read it after each update
    Value: !Sub >-
      ${ApiService.Warnings} ${ApiDeploymentGroup.Warnings} ${ApiRule.Warnings}
      ${AdminService.Warnings} ${AdminDeploymentGroup.Warnings} ${AdminRule.Warnings}
