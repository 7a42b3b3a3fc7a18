AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  A stack as a user already has it, with native listeners, three different ports, numbers written with Sub
  and an unnamed service. Only the last two resources are ours.

Parameters:
  VpcId: {Type: AWS::EC2::VPC::Id}
  SubnetIds: {Type: List<AWS::EC2::Subnet::Id>}
  CertificateArn: {Type: String}
  ContainerPort: {Type: Number, Default: 3000}
  TerminationWait: {Type: Number, Default: 30}

Resources:
  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties: {Name: front, Subnets: !Ref SubnetIds}

  Blue:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: blue, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}

  Green:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: green, VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 8080}

  Production:
    Type: AWS::ElasticLoadBalancingV2::Listener
    DependsOn: Green
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTPS
      Port: 443
      Certificates: [{CertificateArn: !Ref CertificateArn}]
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref Blue}]

  Test:
    Type: AWS::ElasticLoadBalancingV2::Listener
    DependsOn: Blue
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTPS
      Port: 8443
      Certificates: [{CertificateArn: !Ref CertificateArn}]
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref Green}]

  Cluster:
    Type: AWS::ECS::Cluster
    Properties: {ClusterName: main}

  TaskDefinition:
    Type: AWS::ECS::TaskDefinition
    Properties:
      Family: web
      NetworkMode: awsvpc
      RequiresCompatibilities: [FARGATE]
      Cpu: "256"
      Memory: "512"
      ContainerDefinitions:
        - Name: web
          Image: web:1
          PortMappings: [{ContainerPort: !Sub "${ContainerPort}", HostPort: !Sub "${ContainerPort}"}]

  SecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupDescription: The tasks, VpcId: !Ref VpcId}

  Service:
    Type: AWS::ECS::Service
    DependsOn: [Production, Test]
    Properties:
      Cluster: !Ref Cluster
      DeploymentController: {Type: CODE_DEPLOY}
      LaunchType: FARGATE
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration: {AwsvpcConfiguration: {Subnets: !Ref SubnetIds, SecurityGroups: [!Ref SecurityGroup]}}
      LoadBalancers: [{TargetGroupArn: !Ref Blue, ContainerName: web, ContainerPort: !Sub "${ContainerPort}"}]

  Application:
    Type: AWS::CodeDeploy::Application
    Properties: {ApplicationName: shop, ComputePlatform: ECS}

  Group:
    Type: Custom::EcsDeploymentGroup
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ApplicationName: !Ref Application
      ServiceRoleArn: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/codedeploy
      ECSServices: [{ClusterName: !Ref Cluster, ServiceName: !GetAtt Service.Name}]
      LoadBalancerInfo:
        TargetGroupPairInfoList:
          - TargetGroups: [{Name: !GetAtt Blue.TargetGroupName}, {Name: !GetAtt Green.TargetGroupName}]
            ProdTrafficRoute: {ListenerArns: [!Ref Production]}
            TestTrafficRoute: {ListenerArns: [!Ref Test]}
      BlueGreenDeploymentConfiguration:
        DeploymentReadyOption: {ActionOnTimeout: CONTINUE_DEPLOYMENT, WaitTimeInMinutes: 0}
        TerminateBlueInstancesOnDeploymentSuccess:
          Action: TERMINATE
          TerminationWaitTimeInMinutes: !Sub "${TerminationWait}"

  Association:
    Type: Custom::TargetGroupAssociation
    DependsOn: Group
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ListenerArns: [!Ref Production, !Ref Test]
      TargetGroupArns: [!Ref Blue, !Ref Green]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: !GetAtt Service.Name}
