AWSTemplateFormatVersion: "2010-09-09"
Description: The least that a Custom::BlueGreenService needs, on Fargate.

Parameters:
  VpcId: {Type: AWS::EC2::VPC::Id}
  SubnetIds: {Type: List<AWS::EC2::Subnet::Id>}
  Image: {Type: String, Default: "web:1"}
  LogLevel: {Type: String, Default: info}
  TerminationWaitMinutes: {Type: Number, Default: 5}

Resources:
  Cluster:
    Type: AWS::ECS::Cluster
    Properties: {ClusterName: main}
  Application:
    Type: AWS::CodeDeploy::Application
    Properties: {ApplicationName: shop, ComputePlatform: ECS}
  TaskDefinition:
    Type: AWS::ECS::TaskDefinition
    UpdateReplacePolicy: Retain
    Properties:
      Family: web
      NetworkMode: awsvpc
      ExecutionRoleArn: arn:aws:iam::111122223333:role/tasks/execution
      ContainerDefinitions:
        - Name: web
          Image: !Ref Image
          Memory: 1536
          Environment: [{Name: LOG_LEVEL, Value: !Ref LogLevel}]
          PortMappings: [{ContainerPort: 80}, {ContainerPort: 8080}]

  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties: {Name: main, Subnets: !Ref SubnetIds}
  Blue:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: blue, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}
  Green:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: green, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}
  Listener:
    Type: Custom::BlueGreenListener
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 80
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref Blue}]
      TargetGroupArns: [!Ref Blue, !Ref Green]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  Service:
    Type: Custom::BlueGreenService
    DependsOn: Listener
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      Cluster: !Ref Cluster
      ServiceName: web
      LaunchType: FARGATE
      DesiredCount: 2
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration: {Subnets: !Ref SubnetIds, SecurityGroups: [sg-0a1b2c3d]}
      LoadBalancers: [{TargetGroupArn: !Ref Blue, ContainerName: web, ContainerPort: 80}]
      Deployment: {ApplicationName: !Ref Application}

  Group:
    Type: Custom::EcsDeploymentGroup
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ApplicationName: !Ref Application
      ServiceRoleArn: arn:aws:iam::111122223333:role/codedeploy
      ECSServices: [{ClusterName: !Ref Cluster, ServiceName: !GetAtt Service.Name}]
      LoadBalancerInfo:
        TargetGroupPairInfoList:
          - TargetGroups: [{Name: !Ref Blue}, {Name: !Ref Green}]
            ProdTrafficRoute: {ListenerArns: [!Ref Listener]}
      BlueGreenDeploymentConfiguration:
        TerminateBlueInstancesOnDeploymentSuccess:
          Action: TERMINATE
          TerminationWaitTimeInMinutes: !Ref TerminationWaitMinutes
