Description: A service behind one listener and one rule, whose releases come from a pipeline.

Resources:
  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties: {Name: front, Subnets: [subnet-1, subnet-2]}

  Blue:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: blue, VpcId: vpc-1, TargetType: ip, Protocol: HTTP, Port: 80}

  Green:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: green, VpcId: vpc-1, TargetType: ip, Protocol: HTTP, Port: 80}

  Spare:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {Name: spare, VpcId: vpc-1, TargetType: ip, Protocol: HTTP, Port: 80}

  Cluster:
    Type: AWS::ECS::Cluster
    Properties: {ClusterName: main}

  Listener:
    Type: Custom::BlueGreenListener
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTPS
      Port: 443
      Certificates: [{CertificateArn: "arn:aws:acm:us-east-1:111122223333:certificate/first"}]
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref Blue}]
      TargetGroupArns: [!Ref Blue, !Ref Green]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  Rule:
    Type: Custom::BlueGreenListenerRule
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ListenerArn: !Ref Listener
      Priority: 10
      Conditions: [{Field: path-pattern, Values: [/api/*]}]
      Actions: [{Type: forward, TargetGroupArn: !Ref Blue}]
      TargetGroupArns: [!Ref Blue, !Ref Green]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

  TaskDefinition:
    Type: AWS::ECS::TaskDefinition
    Properties:
      Family: web
      NetworkMode: awsvpc
      ContainerDefinitions: [{Name: web, Image: "web:1", Memory: 512, PortMappings: [{ContainerPort: 80}]}]

  Service:
    Type: AWS::ECS::Service
    DependsOn: [Listener, Rule]
    Properties:
      ServiceName: web
      Cluster: !Ref Cluster
      DeploymentController: {Type: CODE_DEPLOY}
      LaunchType: FARGATE
      DesiredCount: 2
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration: {AwsvpcConfiguration: {Subnets: [subnet-1]}}
      LoadBalancers: [{TargetGroupArn: !Ref Blue, ContainerName: web, ContainerPort: 80}]

  Application:
    Type: AWS::CodeDeploy::Application
    Properties: {ApplicationName: app, ComputePlatform: ECS}

  Group:
    Type: AWS::CodeDeploy::DeploymentGroup
    Properties:
      ApplicationName: !Ref Application
      DeploymentGroupName: web
      ServiceRoleArn: arn:aws:iam::111122223333:role/codedeploy
      DeploymentConfigName: CodeDeployDefault.ECSAllAtOnce
      DeploymentStyle: {DeploymentType: BLUE_GREEN, DeploymentOption: WITH_TRAFFIC_CONTROL}
      BlueGreenDeploymentConfiguration:
        DeploymentReadyOption: {ActionOnTimeout: CONTINUE_DEPLOYMENT}
        TerminateBlueInstancesOnDeploymentSuccess: {Action: TERMINATE, TerminationWaitTimeInMinutes: 5}
      AutoRollbackConfiguration: {Enabled: true, Events: [DEPLOYMENT_FAILURE]}
      ECSServices: [{ClusterName: !Ref Cluster, ServiceName: !GetAtt Service.Name}]
      LoadBalancerInfo:
        TargetGroupPairInfoList:
          - TargetGroups: [{Name: !GetAtt Blue.TargetGroupName}, {Name: !GetAtt Green.TargetGroupName}]
            ProdTrafficRoute: {ListenerArns: [!Ref Listener]}
