AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  What ./build.sh demo and ./build.sh trial run: a Fargate service on plain HTTP, in a network of its own. It needs
  nothing from the account but a provider whose TaskRoleArns cover TaskRole. For a real site, start from fargate.yaml.

Parameters:
  ServiceToken:
    Type: String
    Description: The output of that name of the provider's stack
  Image:
    Type: String
    Description: A container image that answers HTTP on port 80. A new one is deployed blue/green
    Default: public.ecr.aws/docker/library/httpd:2.4
  LogLevel:
    Type: String
    Description: Passed to the container as LOG_LEVEL. A new value is deployed like a new image
    Default: info
  DesiredCount:
    Type: Number
    Description: How many tasks run. A new value needs no deployment
    Default: 2
  FrameOptions:
    Type: String
    Description: The X-Frame-Options header that the production listener adds
    AllowedValues: [SAMEORIGIN, DENY]
    Default: SAMEORIGIN
  TestPort:
    Type: Number
    Description: The test listener's port, which the security group leaves closed
    Default: 8080
  TerminationWaitMinutes:
    Type: Number
    Description: How long the old tasks are kept for a quick rollback
    Default: 3

Resources:
  # --- The network. Its subnets are public, so tasks pull their image without a NAT gateway ---

  Vpc:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: 10.0.0.0/24

  InternetGateway:
    Type: AWS::EC2::InternetGateway

  GatewayAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties:
      VpcId: !Ref Vpc
      InternetGatewayId: !Ref InternetGateway

  RouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId: !Ref Vpc

  InternetRoute:
    Type: AWS::EC2::Route
    DependsOn: GatewayAttachment
    Properties:
      RouteTableId: !Ref RouteTable
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: !Ref InternetGateway

  FirstSubnet:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.0.0.0/25
      AvailabilityZone: !Select [0, !GetAZs ""]

  SecondSubnet:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.0.0.128/25
      AvailabilityZone: !Select [1, !GetAZs ""]

  FirstSubnetRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId: !Ref FirstSubnet
      RouteTableId: !Ref RouteTable

  SecondSubnetRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId: !Ref SecondSubnet
      RouteTableId: !Ref RouteTable

  # --- The load balancer ---

  LoadBalancerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Clients of the load balancer
      VpcId: !Ref Vpc
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 80, ToPort: 80, CidrIp: 0.0.0.0/0}

  # The service comes after this, so its tasks too have their way out first, and are deleted before it goes.
  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    DependsOn: [InternetRoute, FirstSubnetRoutes, SecondSubnetRoutes]
    Properties:
      Type: application
      Subnets: [!Ref FirstSubnet, !Ref SecondSubnet]
      SecurityGroups: [!Ref LoadBalancerSecurityGroup]

  BlueTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref Vpc
      TargetType: ip
      Protocol: HTTP
      Port: 80
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2
      TargetGroupAttributes:
        - {Key: deregistration_delay.timeout_seconds, Value: "15"}

  GreenTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref Vpc
      TargetType: ip
      Protocol: HTTP
      Port: 80
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2
      TargetGroupAttributes:
        - {Key: deregistration_delay.timeout_seconds, Value: "15"}

  ProductionListener:
    Type: Custom::BlueGreenListener
    Properties:
      ServiceToken: !Ref ServiceToken
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 80
      ListenerAttributes:
        - {Key: routing.http.response.x_frame_options.header_value, Value: !Ref FrameOptions}
      DefaultActions:
        - Type: forward
          TargetGroupArn: !Ref BlueTargetGroup
      TargetGroupArns: [!Ref BlueTargetGroup, !Ref GreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  TestListener:
    Type: Custom::BlueGreenListener
    Properties:
      ServiceToken: !Ref ServiceToken
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: !Ref TestPort
      DefaultActions:
        - Type: forward
          TargetGroupArn: !Ref BlueTargetGroup
      TargetGroupArns: [!Ref BlueTargetGroup, !Ref GreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  # --- The service ---

  # An account's first cluster makes ECS's service-linked role. A cluster with capacity providers would need that
  # role at once, and fail. The service needs it only after the minutes that the load balancer takes.
  Cluster:
    Type: AWS::ECS::Cluster
    Properties:
      ClusterName: !Ref AWS::StackName

  # It allows nothing. ECS Exec cannot be switched on for tasks without a role, and the trial asks for that.
  TaskRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: ecs-tasks.amazonaws.com}
            Action: sts:AssumeRole

  TaskSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: The tasks, reached only through the load balancer
      VpcId: !Ref Vpc
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 80, ToPort: 80, SourceSecurityGroupId: !Ref LoadBalancerSecurityGroup}

  TaskDefinition:
    Type: AWS::ECS::TaskDefinition
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain # a rollback needs the earlier revision
    Properties:
      Family: !Ref AWS::StackName
      RequiresCompatibilities: [FARGATE]
      NetworkMode: awsvpc
      Cpu: "256"
      Memory: "512"
      TaskRoleArn: !GetAtt TaskRole.Arn
      ContainerDefinitions:
        - Name: web
          Image: !Ref Image
          PortMappings:
            - ContainerPort: 80
          Environment:
            - {Name: LOG_LEVEL, Value: !Ref LogLevel}

  Service:
    Type: Custom::BlueGreenService
    DependsOn: [ProductionListener, TestListener] # ECS refuses a target group that no listener uses
    Properties:
      ServiceToken: !Ref ServiceToken
      ServiceName: web
      Cluster: !Ref Cluster
      LaunchType: FARGATE
      DesiredCount: !Ref DesiredCount
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: ENABLED
          Subnets: [!Ref FirstSubnet, !Ref SecondSubnet]
          SecurityGroups: [!Ref TaskSecurityGroup]
      HealthCheckGracePeriodSeconds: 60
      LoadBalancers:
        - {TargetGroupArn: !Ref BlueTargetGroup, ContainerName: web, ContainerPort: 80}
      Deployment: {ApplicationName: !Ref Application, TimeoutMinutes: 20}

  # --- Blue/green deployments ---

  Application:
    Type: AWS::CodeDeploy::Application
    Properties:
      ApplicationName: !Ref AWS::StackName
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
      ServiceToken: !Ref ServiceToken
      ApplicationName: !Ref Application
      DeploymentGroupName: web
      ServiceRoleArn: !GetAtt CodeDeployRole.Arn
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

Outputs:
  DnsName:
    Description: Where clients connect
    Value: !GetAtt LoadBalancer.DNSName
  Warnings:
    Description: What the provider warned of. Read it after each update
    Value: !Sub >-
      ${Service.Warnings} ${DeploymentGroup.Warnings} ${ProductionListener.Warnings}
      ${TestListener.Warnings}
