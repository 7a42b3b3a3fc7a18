AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  A Fargate service that ECS itself deploys blue/green, without CodeDeploy. Its listener can be edited
  after any deployment, and the traffic stays with the live tasks.

Parameters:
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
    Description: A public container image that answers HTTP on port 80. A new one is deployed blue/green

Resources:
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
      Subnets: !Ref SubnetIds
      SecurityGroups: [!Ref LoadBalancerSecurityGroup]

  BlueTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}

  GreenTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {VpcId: !Ref VpcId, TargetType: ip, Protocol: HTTP, Port: 80}

  # The forward means "to whichever is live". The other group is added at weight 0, as ECS requires.
  Listener:
    Type: Custom::BlueGreenListener
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTPS
      Port: 443
      SslPolicy: ELBSecurityPolicy-TLS13-1-2-2021-06
      Certificates:
        - CertificateArn: !Ref CertificateArn
      DefaultActions:
        - {Type: forward, TargetGroupArn: !Ref BlueTargetGroup}
      TargetGroupArns: [!Ref BlueTargetGroup, !Ref GreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  Cluster:
    Type: AWS::ECS::Cluster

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
      ContainerDefinitions:
        - {Name: web, Image: !Ref Image, PortMappings: [{ContainerPort: 80}]}

  # With this role, ECS shifts the listener's weights.
  LoadBalancingRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: ecs.amazonaws.com}, Action: sts:AssumeRole}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/AmazonECSInfrastructureRolePolicyForLoadBalancers

  Service:
    Type: AWS::ECS::Service
    Properties:
      ServiceName: web # literal, because a GetAtt from the listener would be a cycle
      Cluster: !Ref Cluster
      LaunchType: FARGATE
      DesiredCount: 2
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: ENABLED
          Subnets: !Ref SubnetIds
          SecurityGroups: [!Ref TaskSecurityGroup]
      HealthCheckGracePeriodSeconds: 60 # longer than your container takes to start
      DeploymentController: {Type: ECS}
      DeploymentConfiguration:
        Strategy: BLUE_GREEN
        BakeTimeInMinutes: 5
        DeploymentCircuitBreaker: {Enable: true, Rollback: true}
      LoadBalancers:
        - ContainerName: web
          ContainerPort: 80
          TargetGroupArn: !Ref BlueTargetGroup
          AdvancedConfiguration:
            AlternateTargetGroupArn: !Ref GreenTargetGroup
            ProductionListenerRule: !GetAtt Listener.DefaultRuleArn
            RoleArn: !GetAtt LoadBalancingRole.Arn

Outputs:
  DnsName:
    Description: Where clients connect
    Value: !GetAtt LoadBalancer.DNSName
  Warnings:
    Description: What the listener warned of at its last change
    Value: !GetAtt Listener.Warnings
