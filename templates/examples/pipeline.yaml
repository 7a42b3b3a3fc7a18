AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  A Fargate service whose images belong to a pipeline: a push to the branch makes CodeBuild write an image
  to ECR and appspec.yml and taskdef.json to S3, and CodePipeline hands those to CodeDeploy. Everything else
  belongs to this template. Make one stack for each branch. The provider's TaskRoleArns must cover ExecutionRole.

Parameters:
  VpcId:
    Type: AWS::EC2::VPC::Id
  SubnetIds:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Public subnets in at least two zones
  Image:
    Type: String
    Description: What the service runs until the first release. It answers HTTP on port 80. A new one is deployed
  LogLevel:
    Type: String
    Description: Passed to the container as LOG_LEVEL. A new value is deployed with the image that is live
    Default: info
  RepositoryUrl:
    Type: String
    Description: The HTTPS clone URL of a GitHub repository with a Dockerfile at its root
  ConnectionArn:
    Type: String
    Description: A CodeConnections connection that can read the repository
  Branch:
    Type: String
    Description: The branch that this stack releases
    Default: main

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
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 80
      DefaultActions:
        - Type: forward
          TargetGroupArn: !Ref BlueTargetGroup
      TargetGroupArns: [!Ref BlueTargetGroup, !Ref GreenTargetGroup]
      ECSService: {ClusterName: !Ref Cluster, ServiceName: web}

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

  # An edit here is deployed with the image that is live. The build copies this too, so releases keep it.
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

  Service:
    Type: Custom::BlueGreenService
    DependsOn: ProductionListener # ECS refuses a target group that no listener uses
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      ServiceName: web # literal, because a GetAtt from the listeners would be a cycle
      Cluster: !Ref Cluster
      LaunchType: FARGATE
      DesiredCount: 2 # to start with; no edit undoes what auto scaling has set
      TaskDefinition: !Ref TaskDefinition
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: ENABLED
          Subnets: !Ref SubnetIds
          SecurityGroups: [!Ref TaskSecurityGroup]
      HealthCheckGracePeriodSeconds: 60 # longer than your container takes to start
      LoadBalancers:
        - {TargetGroupArn: !Ref BlueTargetGroup, ContainerName: web, ContainerPort: 80}
      Deployment: {ApplicationName: !Ref Application, LiveImages: Keep}

  ScalableTarget:
    Type: AWS::ApplicationAutoScaling::ScalableTarget
    Properties:
      ServiceNamespace: ecs
      ScalableDimension: ecs:service:DesiredCount
      ResourceId: !Sub service/${Cluster}/${Service.Name}
      MinCapacity: 2
      MaxCapacity: 10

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
      # Only a gradual shift is sure to wait for health checks, and no stack watches the pipeline's.
      DeploymentConfigName: CodeDeployDefault.ECSCanary10Percent5Minutes
      ECSServices:
        - {ClusterName: !Ref Cluster, ServiceName: !GetAtt Service.Name}
      LoadBalancerInfo:
        TargetGroupPairInfoList:
          - TargetGroups:
              - Name: !GetAtt BlueTargetGroup.TargetGroupName
              - Name: !GetAtt GreenTargetGroup.TargetGroupName
            ProdTrafficRoute:
              ListenerArns: [!Ref ProductionListener]
      AutoRollbackConfiguration:
        Enabled: true
        Events: [DEPLOYMENT_FAILURE, DEPLOYMENT_STOP_ON_REQUEST]

  # --- The build ---

  ImageRepository:
    Type: AWS::ECR::Repository
    Properties:
      EmptyOnDelete: true

  # Kept, because CloudFormation cannot delete a bucket that holds anything.
  ReleaseBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      VersioningConfiguration: {Status: Enabled} # CodePipeline requires it of a source

  BuildRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: codebuild.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: build
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - codeconnections:GetConnection
                  - codeconnections:GetConnectionToken
                  - codestar-connections:GetConnection # the prefix of older connections
                  - codestar-connections:GetConnectionToken
                Resource: !Ref ConnectionArn
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt LogGroup.Arn
              - Effect: Allow
                Action: [ecr:GetAuthorizationToken, ecs:DescribeTaskDefinition]
                Resource: "*"
              - Effect: Allow
                Action:
                  - ecr:BatchCheckLayerAvailability
                  - ecr:BatchGetImage
                  - ecr:CompleteLayerUpload
                  - ecr:InitiateLayerUpload
                  - ecr:PutImage
                  - ecr:UploadLayerPart
                Resource: !GetAtt ImageRepository.Arn
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub ${ReleaseBucket.Arn}/release.zip
              - Effect: Allow
                Action: codepipeline:StartPipelineExecution
                Resource: !Sub arn:${AWS::Partition}:codepipeline:${AWS::Region}:${AWS::AccountId}:${Pipeline}

  # Builds can overlap, and the one that finishes last is released.
  Build:
    Type: AWS::CodeBuild::Project
    Properties:
      ServiceRole: !GetAtt BuildRole.Arn
      SourceVersion: !Ref Branch
      Triggers:
        Webhook: true
        FilterGroups:
          - - {Type: EVENT, Pattern: PUSH}
            - {Type: HEAD_REF, Pattern: !Sub "^refs/heads/${Branch}$"}
      Artifacts: {Type: NO_ARTIFACTS}
      LogsConfig:
        CloudWatchLogs: {Status: ENABLED, GroupName: !Ref LogGroup, StreamName: build}
      Environment:
        Type: LINUX_CONTAINER
        ComputeType: BUILD_GENERAL1_SMALL
        Image: aws/codebuild/standard:7.0
        PrivilegedMode: true # for Docker
        EnvironmentVariables:
          - {Name: REPOSITORY, Value: !GetAtt ImageRepository.RepositoryUri}
          - {Name: TASK_DEFINITION, Value: !Ref TaskDefinition}
          - {Name: SUBNETS, Value: !Join [",", !Ref SubnetIds]}
          - {Name: SECURITY_GROUP, Value: !Ref TaskSecurityGroup}
          - {Name: BUCKET, Value: !Ref ReleaseBucket}
          - {Name: PIPELINE, Value: !Ref Pipeline}
      Source:
        Type: GITHUB
        Location: !Ref RepositoryUrl
        Auth: {Type: CODECONNECTIONS, Resource: !Ref ConnectionArn}
        BuildSpec: |
          version: 0.2
          phases:
            build:
              commands:
                - export IMAGE="$REPOSITORY:$CODEBUILD_RESOLVED_SOURCE_VERSION"
                - aws ecr get-login-password | docker login --username AWS --password-stdin "${REPOSITORY%%/*}"
                - docker build --tag "$IMAGE" .
                - docker push "$IMAGE"
                - aws ecs describe-task-definition --task-definition "$TASK_DEFINITION" > described.json
                - |
                  jq '.taskDefinition | .containerDefinitions[0].image = env.IMAGE
                      | del(.taskDefinitionArn, .revision, .status, .requiresAttributes, .compatibilities,
                            .registeredAt, .registeredBy)' described.json > taskdef.json
                - |
                  cat > appspec.yml <<END
                  version: 0.0
                  Resources:
                    - TargetService:
                        Type: AWS::ECS::Service
                        Properties:
                          TaskDefinition: <TASK_DEFINITION>
                          LoadBalancerInfo: {ContainerName: web, ContainerPort: 80}
                          NetworkConfiguration:
                            AwsvpcConfiguration:
                              Subnets: [$SUBNETS]
                              SecurityGroups: [$SECURITY_GROUP]
                              AssignPublicIp: ENABLED
                  END
                - zip release.zip appspec.yml taskdef.json
                - aws s3 cp release.zip "s3://$BUCKET/release.zip"
                - aws codepipeline start-pipeline-execution --name "$PIPELINE"

  # --- The pipeline ---

  PipelineRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: codepipeline.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: pipeline
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [s3:GetBucketVersioning, s3:GetObject, s3:GetObjectVersion, s3:PutObject]
                Resource: [!GetAtt ReleaseBucket.Arn, !Sub "${ReleaseBucket.Arn}/*"]
              - Effect: Allow
                Action: ecs:RegisterTaskDefinition
                Resource: "*"
              - Effect: Allow
                Action: iam:PassRole
                Resource: !GetAtt ExecutionRole.Arn
              - Effect: Allow
                Action:
                  - codedeploy:CreateDeployment
                  - codedeploy:GetApplication
                  - codedeploy:GetApplicationRevision
                  - codedeploy:GetDeployment
                  - codedeploy:GetDeploymentConfig
                  - codedeploy:RegisterApplicationRevision
                Resource:
                  - !GetAtt DeploymentGroup.Arn
                  - !Sub arn:${AWS::Partition}:codedeploy:${AWS::Region}:${AWS::AccountId}:application:${Application}
                  - !Sub arn:${AWS::Partition}:codedeploy:${AWS::Region}:${AWS::AccountId}:deploymentconfig:*

  # A new pipeline runs once by itself. That run fails, since nothing has been built yet.
  Pipeline:
    Type: AWS::CodePipeline::Pipeline
    Properties:
      RoleArn: !GetAtt PipelineRole.Arn
      ArtifactStore: {Type: S3, Location: !Ref ReleaseBucket}
      Stages:
        - Name: Source
          Actions:
            - Name: Release
              ActionTypeId: {Category: Source, Owner: AWS, Provider: S3, Version: "1"}
              Configuration:
                S3Bucket: !Ref ReleaseBucket
                S3ObjectKey: release.zip
                PollForSourceChanges: "false" # the build starts the pipeline
              OutputArtifacts:
                - Name: Release
        - Name: Deploy
          Actions:
            - Name: BlueGreen
              ActionTypeId: {Category: Deploy, Owner: AWS, Provider: CodeDeployToECS, Version: "1"}
              Configuration:
                ApplicationName: !Ref Application
                DeploymentGroupName: !Ref DeploymentGroup
                AppSpecTemplateArtifact: Release
                AppSpecTemplatePath: appspec.yml
                TaskDefinitionTemplateArtifact: Release
                TaskDefinitionTemplatePath: taskdef.json
              InputArtifacts:
                - Name: Release

Outputs:
  DnsName:
    Description: Where clients connect
    Value: !GetAtt LoadBalancer.DNSName
  PipelineName:
    Description: The pipeline that releases the branch
    Value: !Ref Pipeline
  Warnings:
    Description: What the provider warned of. Read it after each update
    Value: !Sub ${Service.Warnings} ${DeploymentGroup.Warnings} ${ProductionListener.Warnings}
