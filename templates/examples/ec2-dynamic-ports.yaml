AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  A service on EC2 instances, in bridge mode with dynamic host ports. The cluster has no room for a second
  set of tasks, so each deployment borrows instances and gives them back. The provider needs AllowSurge=true,
  and some value in TaskRoleArns.

Parameters:
  VpcId:
    Type: AWS::EC2::VPC::Id
  SubnetIds:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Public subnets in at least two zones
  Image:
    Type: String
    Description: A container image that answers HTTP on port 80. A new one is deployed blue/green
  MachineImageId:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/ecs/optimized-ami/amazon-linux-2023/recommended/image_id
  InstanceType:
    Type: String
    Default: t3.small
  TaskMemory:
    Type: Number
    Description: MiB that each task reserves. The default leaves room for one task on a t3.small
    Default: 1536

Resources:
  # --- The load balancer ---

  LoadBalancerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Clients of the load balancer
      VpcId: !Ref VpcId
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 80, ToPort: 80, CidrIp: 0.0.0.0/0}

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
      TargetType: instance
      Protocol: HTTP
      Port: 80 # a placeholder: ECS registers each task with its own host port
      HealthCheckPort: traffic-port
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2

  GreenTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref VpcId
      TargetType: instance
      Protocol: HTTP
      Port: 80
      HealthCheckPort: traffic-port
      HealthCheckIntervalSeconds: 10
      HealthyThresholdCount: 2

  # A forward to either group means "to whichever is live", so this can be edited after any deployment.
  ProductionListener:
    Type: Custom::BlueGreenListener
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 80
      DefaultActions:
        - Type: forward
          TargetGroupArn: !Ref BlueTargetGroup
      TargetGroupArns: [!Ref BlueTargetGroup, !Ref GreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  # --- The instances ---

  Cluster:
    Type: AWS::ECS::Cluster

  InstanceRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: ec2.amazonaws.com}
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonEC2ContainerServiceforEC2Role

  InstanceProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles: [!Ref InstanceRole]

  InstanceSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: The instances, reached only through the load balancer
      VpcId: !Ref VpcId
      SecurityGroupIngress:
        # The range that Docker picks host ports from.
        - {IpProtocol: tcp, FromPort: 32768, ToPort: 65535, SourceSecurityGroupId: !Ref LoadBalancerSecurityGroup}

  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: !Ref MachineImageId
        InstanceType: !Ref InstanceType
        IamInstanceProfile: {Arn: !GetAtt InstanceProfile.Arn}
        NetworkInterfaces: # a public address, to reach ECS without a NAT gateway
          - {DeviceIndex: 0, AssociatePublicIpAddress: true, Groups: [!Ref InstanceSecurityGroup]}
        MetadataOptions: {HttpTokens: required}
        UserData:
          Fn::Base64: !Sub |
            #!/bin/sh
            echo ECS_CLUSTER=${Cluster} >> /etc/ecs/ecs.config

  # No DesiredCapacity: a stack update would write it back in the middle of a surge.
  AutoScalingGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      MinSize: "2"
      MaxSize: "4" # room for the borrowed instances
      VPCZoneIdentifier: !Ref SubnetIds
      LaunchTemplate:
        LaunchTemplateId: !Ref LaunchTemplate
        Version: !GetAtt LaunchTemplate.LatestVersionNumber

  # --- The service ---

  LogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: 30

  TaskDefinition:
    Type: AWS::ECS::TaskDefinition
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain # a rollback needs the earlier revision
    Properties:
      Family: !Sub ${AWS::StackName}-web
      RequiresCompatibilities: [EC2]
      NetworkMode: bridge
      ContainerDefinitions:
        - Name: web
          Image: !Ref Image
          Cpu: 256
          Memory: !Ref TaskMemory
          PortMappings:
            - {ContainerPort: 80, HostPort: 0} # 0 lets Docker pick, so old and new tasks never clash
          LogConfiguration:
            LogDriver: awslogs
            Options:
              awslogs-group: !Ref LogGroup
              awslogs-region: !Ref AWS::Region
              awslogs-stream-prefix: web

  Service:
    Type: Custom::BlueGreenService
    DependsOn: ProductionListener # ECS refuses a target group that no listener uses
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ServiceName: web # literal, because a GetAtt from the listeners would be a cycle
      Cluster: !Ref Cluster
      LaunchType: EC2
      DesiredCount: 2
      TaskDefinition: !Ref TaskDefinition
      HealthCheckGracePeriodSeconds: 60 # longer than your container takes to start
      LoadBalancers:
        - {TargetGroupArn: !Ref BlueTargetGroup, ContainerName: web, ContainerPort: 80}
      Deployment:
        ApplicationName: !Ref Application
        Capacity:
          SurgeAutoScalingGroupName: !Ref AutoScalingGroup
          MaxSurgeInstances: 2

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
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ApplicationName: !Ref Application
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
      BlueGreenDeploymentConfiguration:
        TerminateBlueInstancesOnDeploymentSuccess:
          Action: TERMINATE
          TerminationWaitTimeInMinutes: 5 # the stack waits this long to give the instances back

Outputs:
  DnsName:
    Description: Where clients connect
    Value: !GetAtt LoadBalancer.DNSName
  Warnings:
    Description: What the provider warned of. Read it after each update
    Value: !Sub ${Service.Warnings} ${DeploymentGroup.Warnings} ${ProductionListener.Warnings}
