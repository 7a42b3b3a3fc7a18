AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  A Fargate service behind an Application Load Balancer. A stack update that changes the image, the
  environment or the security groups runs a blue/green deployment, and rolls back if that fails.

Parameters:
  ProviderStack:
    Type: String
    Description: The stack that was made from provider.yaml
    Default: cfn-bluegreen
  VpcId:
    Type: AWS::EC2::VPC::Id
  SubnetIds:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Public subnets in at least two zones
  CertificateArn:
    Type: String
    Description: An ACM certificate for the load balancer
  Image:
    Type: String
    Description: A container image that answers HTTP on port 80. A new one is deployed blue/green
  LogLevel:
    Type: String
    Description: Passed to the container as LOG_LEVEL. A new value is deployed like a new image
    Default: info
  ExtraSecurityGroupId:
    Type: String
    Description: One more security group for the tasks, such as a database's clients. Also deployed
    Default: ""
  TestClientCidr:
    Type: String
    Description: Who may try a release on port 8443 before it takes production traffic
    Default: 10.0.0.0/8
  DeploymentConfigName:
    Type: String
    Description: How traffic moves, for example CodeDeployDefault.ECSCanary10Percent5Minutes
    Default: CodeDeployDefault.ECSAllAtOnce
  TerminationWaitMinutes:
    Type: Number
    Description: How long the old tasks are kept for a quick rollback. The stack does not wait for this
    Default: 5
  MinTasks:
    Type: Number
    Default: 2
  MaxTasks:
    Type: Number
    Default: 10

Conditions:
  HasExtraSecurityGroup: !Not [!Equals [!Ref ExtraSecurityGroupId, ""]]

Resources:
  # --- The load balancer ---

  LoadBalancerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Clients of the load balancer
      VpcId: !Ref VpcId
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 80, ToPort: 80, CidrIp: 0.0.0.0/0}
        - {IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 0.0.0.0/0}
        - {IpProtocol: tcp, FromPort: 8443, ToPort: 8443, CidrIp: !Ref TestClientCidr}

  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      Type: application
      Subnets: !Ref SubnetIds
      SecurityGroups: [!Ref LoadBalancerSecurityGroup]

  # Traffic starts on blue and changes sides at every deployment.
  BlueTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref VpcId
      TargetType: ip
      Protocol: HTTP
      Port: 80
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2

  GreenTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref VpcId
      TargetType: ip
      Protocol: HTTP
      Port: 80
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2

  # A forward to either group means "to whichever is live", so this can be edited after any deployment.
  ProductionListener:
    Type: Custom::BlueGreenListener
    Properties:
      ServiceToken: {Fn::ImportValue: !Sub "${ProviderStack}-ServiceToken"}
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTPS
      Port: 443
      SslPolicy: ELBSecurityPolicy-TLS13-1-2-2021-06
      Certificates:
        - CertificateArn: !Ref CertificateArn
      DefaultActions:
        - Type: forward
          TargetGroupArn: !Ref BlueTargetGroup
      TargetGroupArns: [!Ref BlueTargetGroup, !Ref GreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  TestListener:
    Type: Custom::BlueGreenListener
    Properties:
      ServiceToken: {Fn::ImportValue: !Sub "${ProviderStack}-ServiceToken"}
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTPS
      Port: 8443
      SslPolicy: ELBSecurityPolicy-TLS13-1-2-2021-06
      Certificates:
        - CertificateArn: !Ref CertificateArn
      DefaultActions:
        - Type: forward
          TargetGroupArn: !Ref BlueTargetGroup
      TargetGroupArns: [!Ref BlueTargetGroup, !Ref GreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  # This one forwards to neither group, so the native type is safe.
  RedirectListener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 80
      DefaultActions:
        - Type: redirect
          RedirectConfig: {Protocol: HTTPS, Port: "443", StatusCode: HTTP_301}

  # --- The service ---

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

  TaskDefinition:
    Type: AWS::ECS::TaskDefinition
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain # a rollback needs the earlier revision
    Properties:
      Family: !Sub ${AWS::StackName}-web
      RequiresCompatibilities: [FARGATE]
      NetworkMode: awsvpc
      Cpu: "256"
      Memory: "512"
      ExecutionRoleArn: !GetAtt ExecutionRole.Arn
      ContainerDefinitions:
        - Name: web
          Image: !Ref Image
          PortMappings:
            - ContainerPort: 80
          Environment:
            - {Name: LOG_LEVEL, Value: !Ref LogLevel}
          LogConfiguration:
            LogDriver: awslogs
            Options:
              awslogs-group: !Ref LogGroup
              awslogs-region: !Ref AWS::Region
              awslogs-stream-prefix: web

  # CloudFormation cannot update a CODE_DEPLOY service, so it is given only values that never change.
  InitialTaskDefinition:
    Type: Custom::InitialValue
    Properties:
      ServiceToken: {Fn::ImportValue: !Sub "${ProviderStack}-ServiceToken"}
      Value: !Ref TaskDefinition

  InitialSubnets:
    Type: Custom::InitialValue
    Properties:
      ServiceToken: {Fn::ImportValue: !Sub "${ProviderStack}-ServiceToken"}
      Value: !Join [",", !Ref SubnetIds]

  InitialSecurityGroups:
    Type: Custom::InitialValue
    Properties:
      ServiceToken: {Fn::ImportValue: !Sub "${ProviderStack}-ServiceToken"}
      Value:
        Fn::Join:
          - ","
          - - !Ref TaskSecurityGroup
            - !If [HasExtraSecurityGroup, !Ref ExtraSecurityGroupId, !Ref AWS::NoValue]

  Service:
    Type: AWS::ECS::Service
    DependsOn: [ProductionListener, TestListener] # ECS refuses a target group that no listener uses
    Properties:
      ServiceName: web # literal, because a GetAtt from the listeners would be a cycle
      Cluster: !Ref Cluster
      DeploymentController: {Type: CODE_DEPLOY}
      LaunchType: FARGATE
      DesiredCount: 2 # to start with; ScalableTarget owns the count
      TaskDefinition: !Ref InitialTaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: ENABLED
          Subnets: !Split [",", !Ref InitialSubnets]
          SecurityGroups: !Split [",", !Ref InitialSecurityGroups]
      LoadBalancers:
        - {TargetGroupArn: !Ref BlueTargetGroup, ContainerName: web, ContainerPort: 80}

  ScalableTarget:
    Type: AWS::ApplicationAutoScaling::ScalableTarget
    Properties:
      ServiceNamespace: ecs
      ScalableDimension: ecs:service:DesiredCount
      ResourceId: !Sub service/${Cluster}/${Service.Name}
      MinCapacity: !Ref MinTasks
      MaxCapacity: !Ref MaxTasks

  ScalingPolicy:
    Type: AWS::ApplicationAutoScaling::ScalingPolicy
    Properties:
      PolicyName: cpu
      PolicyType: TargetTrackingScaling
      ScalingTargetId: !Ref ScalableTarget
      TargetTrackingScalingPolicyConfiguration:
        PredefinedMetricSpecification: {PredefinedMetricType: ECSServiceAverageCPUUtilization}
        TargetValue: 60

  # --- Blue/green deployments ---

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

  DeploymentGroup:
    Type: Custom::EcsDeploymentGroup
    Properties:
      ServiceToken: {Fn::ImportValue: !Sub "${ProviderStack}-ServiceToken"}
      ApplicationName: !Ref Application
      ServiceRoleArn: !GetAtt CodeDeployRole.Arn
      DeploymentConfigName: !Ref DeploymentConfigName
      ECSServices:
        - {ClusterName: !Ref Cluster, ServiceName: !GetAtt Service.Name}
      LoadBalancerInfo:
        TargetGroupPairInfoList:
          - TargetGroups:
              - Name: !GetAtt BlueTargetGroup.TargetGroupName
              - Name: !GetAtt GreenTargetGroup.TargetGroupName
            ProdTrafficRoute:
              ListenerArns: [!Ref ProductionListener]
            TestTrafficRoute:
              ListenerArns: [!Ref TestListener]
      BlueGreenDeploymentConfiguration:
        TerminateBlueInstancesOnDeploymentSuccess:
          Action: TERMINATE
          TerminationWaitTimeInMinutes: !Ref TerminationWaitMinutes
      AutoRollbackConfiguration:
        Enabled: true
        Events: [DEPLOYMENT_FAILURE, DEPLOYMENT_STOP_ON_REQUEST]

  # Succeeds once both groups are attached to the load balancer. Depend on it from whatever needs that.
  Association:
    Type: Custom::TargetGroupAssociation
    DependsOn: DeploymentGroup # creating a group can rewrite the listeners
    Properties:
      ServiceToken: {Fn::ImportValue: !Sub "${ProviderStack}-ServiceToken"}
      ListenerArns: [!Ref ProductionListener, !Ref TestListener]
      TargetGroupArns: [!Ref BlueTargetGroup, !Ref GreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  # Gets the current values that the service never sees, and deploys when they change.
  Deployment:
    Type: Custom::EcsDeployment
    DependsOn: Association
    Properties:
      ServiceToken: {Fn::ImportValue: !Sub "${ProviderStack}-ServiceToken"}
      ApplicationName: !Ref Application
      DeploymentGroupName: !Ref DeploymentGroup
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: ENABLED
          Subnets: !Ref SubnetIds
          SecurityGroups:
            - !Ref TaskSecurityGroup
            - !If [HasExtraSecurityGroup, !Ref ExtraSecurityGroupId, !Ref AWS::NoValue]

Outputs:
  DnsName:
    Description: Where clients connect
    Value: !GetAtt LoadBalancer.DNSName
  DeploymentId:
    Description: The deployment that the last release needed, if any
    Value: !GetAtt Deployment.DeploymentId
  LiveTargetGroupArn:
    Description: The group that had the traffic after the last release
    Value: !GetAtt Deployment.LiveTargetGroupArn
