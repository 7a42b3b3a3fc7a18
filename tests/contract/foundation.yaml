AWSTemplateFormatVersion: "2010-09-09"
Description: What the resource under test stands on. It is all native, so none of it is the provider's.

Parameters:
  LaunchType: {Type: String, Default: FARGATE, AllowedValues: [FARGATE, EC2]}
  VpcId: {Type: AWS::EC2::VPC::Id}
  SubnetIds: {Type: List<AWS::EC2::Subnet::Id>}

Conditions:
  OnEc2: !Equals [!Ref LaunchType, EC2]

Resources:
  Cluster:
    Type: AWS::ECS::Cluster
    Properties: {ClusterName: main}
  Application:
    Type: AWS::CodeDeploy::Application
    Properties: {ApplicationName: shop, ComputePlatform: ECS}
  TaskDefinition:
    Type: AWS::ECS::TaskDefinition
    Properties:
      Family: web
      NetworkMode: awsvpc
      ContainerDefinitions: [{Name: web, Image: "web:1", Memory: 1536, PortMappings: [{ContainerPort: 80}]}]
  NextTaskDefinition:
    Type: AWS::ECS::TaskDefinition
    Properties:
      Family: web
      NetworkMode: awsvpc
      ContainerDefinitions: [{Name: web, Image: "web:2", Memory: 1536, PortMappings: [{ContainerPort: 80}]}]

  # Two instances, each with room for one task.
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Condition: OnEc2
    Properties:
      LaunchTemplateData: {InstanceType: t3.small, UserData: !Base64 ECS_CLUSTER=main}
  Instances:
    Type: AWS::AutoScaling::AutoScalingGroup
    Condition: OnEc2
    DependsOn: Cluster
    Properties:
      AutoScalingGroupName: instances
      MinSize: "2"
      MaxSize: "4"
      VPCZoneIdentifier: !Ref SubnetIds
      LaunchTemplate: {LaunchTemplateId: !Ref LaunchTemplate, Version: "1"}

  # The service that most tests are about.
  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties: {Name: main, Subnets: !Ref SubnetIds}
  Blue:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: blue, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}
  Green:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: green, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}
  Production:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 80
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref Blue}]
  Test:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 8080
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref Blue}]
  Closed:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 8081
      DefaultActions: [{Type: fixed-response, FixedResponseConfig: {StatusCode: "404"}}]
  Service:
    Type: AWS::ECS::Service
    DependsOn: Production
    Properties:
      ServiceName: web
      Cluster: !Ref Cluster
      DeploymentController: {Type: CODE_DEPLOY}
      LaunchType: !Ref LaunchType
      DesiredCount: 2
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration: {Subnets: !Ref SubnetIds, SecurityGroups: [sg-0a1b2c3d], AssignPublicIp: DISABLED}
      LoadBalancers: [{TargetGroupArn: !Ref Blue, ContainerName: web, ContainerPort: 80}]

  # A second service, which replacements move to.
  ApiLoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties: {Name: api, Subnets: !Ref SubnetIds}
  ApiBlue:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: api-blue, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}
  ApiGreen:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: api-green, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}
  ApiProduction:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref ApiLoadBalancer
      Protocol: HTTP
      Port: 80
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref ApiBlue}]
  ApiService:
    Type: AWS::ECS::Service
    DependsOn: ApiProduction
    Properties:
      ServiceName: api
      Cluster: !Ref Cluster
      DeploymentController: {Type: CODE_DEPLOY}
      LaunchType: FARGATE
      DesiredCount: 1
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration: {Subnets: !Ref SubnetIds, SecurityGroups: [sg-0a1b2c3d], AssignPublicIp: DISABLED}
      LoadBalancers: [{TargetGroupArn: !Ref ApiBlue, ContainerName: web, ContainerPort: 80}]

  # Groups that ECS does not manage.
  Fleet:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: fleet, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}
  OtherFleet:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: other-fleet, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}
  Functions:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: functions, TargetType: lambda}
  FleetListener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 9000
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref Fleet}]
