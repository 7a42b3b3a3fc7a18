AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  cfn-bluegreen: one function that serves every Custom:: type for ECS blue/green deployments.
  Deploy it once in each account and region, and update the same stack to upgrade.

Parameters:
  CodeBucket:
    Type: String
    Description: The S3 bucket, in this region, that holds the two zips
  LayerKey:
    Type: String
    Description: The key of cfn-bluegreen-ARCHITECTURE.zip. Lambda reads it again only when the key changes
  FunctionKey:
    Type: String
    Description: The key of cfn-bluegreen-function.zip, which exists because Lambda wants code beside a layer
  Architecture:
    Type: String
    Description: What the layer was built for
    AllowedValues: [x86_64, arm64]
    Default: x86_64
  PassRoleArns:
    Type: CommaDelimitedList
    Description: The roles that a deployment group may name as its ServiceRoleArn. Wildcards are allowed
    Default: "*"
  AllowSurge:
    Type: String
    Description: Whether a deployment may add instances to an Auto Scaling group, and drain and terminate them
    AllowedValues: ["false", "true"]
    Default: "false"
  LogRetentionDays:
    Type: Number
    Description: How long the function's log is kept
    Default: 90

Conditions:
  SurgeIsAllowed: !Equals [!Ref AllowSurge, "true"]

Resources:
  Layer:
    Type: AWS::Lambda::LayerVersion
    Properties:
      LayerName: !Ref AWS::StackName
      Description: The cfn-bluegreen runtime
      LicenseInfo: Apache-2.0
      Content:
        S3Bucket: !Ref CodeBucket
        S3Key: !Ref LayerKey

  Function:
    Type: AWS::Lambda::Function
    Properties:
      # CloudFormation refuses to change a resource's ServiceToken, so this name must outlive every upgrade.
      FunctionName: !Ref AWS::StackName
      Description: Serves the cfn-bluegreen custom resources
      Runtime: provided.al2023
      Handler: bootstrap
      Architectures: [!Ref Architecture]
      Layers: [!Ref Layer]
      Code:
        S3Bucket: !Ref CodeBucket
        S3Key: !Ref FunctionKey
      MemorySize: 128
      Timeout: 900
      Role: !GetAtt Role.Arn
      LoggingConfig:
        LogGroup: !Ref LogGroup

  # Lambda would retry a throttled event for six hours, long after CloudFormation has given up on it.
  EventAge:
    Type: AWS::Lambda::EventInvokeConfig
    Properties:
      FunctionName: !Ref Function
      Qualifier: $LATEST
      MaximumEventAgeInSeconds: 3600

  LogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}
      RetentionInDays: !Ref LogRetentionDays

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: cfn-bluegreen
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: WriteOwnLog
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt LogGroup.Arn
              - Sid: WaitPastFifteenMinutes
                Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}
              - Sid: NoticeRollbacksAndCancels
                Effect: Allow
                Action: cloudformation:DescribeStacks
                Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/*

              - Sid: ManageDeploymentGroups
                Effect: Allow
                Action:
                  - codedeploy:CreateDeploymentGroup
                  - codedeploy:DeleteDeploymentGroup
                  - codedeploy:GetDeploymentGroup
                  - codedeploy:ListTagsForResource
                  - codedeploy:TagResource
                  - codedeploy:UntagResource
                  - codedeploy:UpdateDeploymentGroup # CreateDeployment needs it too, to override alarms
                Resource: !Sub arn:${AWS::Partition}:codedeploy:${AWS::Region}:${AWS::AccountId}:deploymentgroup:*
              - Sid: FindTheGroupToAdopt
                Effect: Allow
                Action: [codedeploy:BatchGetDeploymentGroups, codedeploy:ListDeploymentGroups]
                Resource:
                  - !Sub arn:${AWS::Partition}:codedeploy:${AWS::Region}:${AWS::AccountId}:application:*
                  - !Sub arn:${AWS::Partition}:codedeploy:${AWS::Region}:${AWS::AccountId}:deploymentgroup:*
              - Sid: GiveDeploymentGroupsTheirRole
                Effect: Allow
                Action: iam:PassRole
                Resource: !Ref PassRoleArns
                Condition:
                  StringEquals: {iam:PassedToService: codedeploy.amazonaws.com}
              - Sid: StartAndWatchDeployments
                Effect: Allow
                Action:
                  - codedeploy:BatchGetDeployments
                  - codedeploy:CreateDeployment
                  - codedeploy:GetDeployment
                  - codedeploy:ListDeployments
                Resource: !Sub arn:${AWS::Partition}:codedeploy:${AWS::Region}:${AWS::AccountId}:deploymentgroup:*
              - Sid: ReadApplicationsAndRegisterRevisions
                Effect: Allow
                Action:
                  - codedeploy:GetApplication
                  - codedeploy:GetApplicationRevision
                  - codedeploy:RegisterApplicationRevision # CreateDeployment calls it for us
                Resource: !Sub arn:${AWS::Partition}:codedeploy:${AWS::Region}:${AWS::AccountId}:application:*
              - Sid: ReadDeploymentConfigs
                Effect: Allow
                Action: codedeploy:GetDeploymentConfig
                Resource: !Sub arn:${AWS::Partition}:codedeploy:${AWS::Region}:${AWS::AccountId}:deploymentconfig:*
              - Sid: SteerDeployments
                Effect: Allow
                Action:
                  - codedeploy:ContinueDeployment
                  - codedeploy:GetDeploymentTarget
                  - codedeploy:StopDeployment
                Resource: "*" # IAM lists no resource type for these

              - Sid: ReadServicesAndCapacity
                Effect: Allow
                Action:
                  - ecs:DescribeCapacityProviders
                  - ecs:DescribeContainerInstances
                  - ecs:DescribeServices
                  - ecs:DescribeTasks
                  - ecs:ListContainerInstances
                Resource:
                  - !Sub arn:${AWS::Partition}:ecs:${AWS::Region}:${AWS::AccountId}:capacity-provider/*
                  - !Sub arn:${AWS::Partition}:ecs:${AWS::Region}:${AWS::AccountId}:cluster/*
                  - !Sub arn:${AWS::Partition}:ecs:${AWS::Region}:${AWS::AccountId}:container-instance/*
                  - !Sub arn:${AWS::Partition}:ecs:${AWS::Region}:${AWS::AccountId}:service/*
                  - !Sub arn:${AWS::Partition}:ecs:${AWS::Region}:${AWS::AccountId}:task/*
              - Sid: ReadWhatNamesNoResource
                Effect: Allow
                Action:
                  - ecs:DescribeTaskDefinition
                  - ecs:ListTasks
                  - elasticloadbalancing:DescribeListenerAttributes
                  - elasticloadbalancing:DescribeListeners
                  - elasticloadbalancing:DescribeRules
                  - elasticloadbalancing:DescribeTags
                  - elasticloadbalancing:DescribeTargetGroupAttributes
                  - elasticloadbalancing:DescribeTargetGroups
                  - elasticloadbalancing:DescribeTargetHealth
                Resource: "*"

              - Sid: CreateListeners
                Effect: Allow
                Action: elasticloadbalancing:CreateListener
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:loadbalancer/app/*
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:loadbalancer/net/*
              - Sid: ManageListeners
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                  - elasticloadbalancing:CreateRule
                  - elasticloadbalancing:DeleteListener
                  - elasticloadbalancing:ModifyListener
                  - elasticloadbalancing:ModifyListenerAttributes
                  - elasticloadbalancing:RemoveTags
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:listener/app/*
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:listener/net/*
              - Sid: ManageRules
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                  - elasticloadbalancing:DeleteRule
                  - elasticloadbalancing:ModifyRule
                  - elasticloadbalancing:RemoveTags
                  - elasticloadbalancing:SetRulePriorities
                Resource: !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:listener-rule/*
              - Sid: ManageTargetsAndTheirClaims
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                  - elasticloadbalancing:DeregisterTargets
                  - elasticloadbalancing:RegisterTargets
                  - elasticloadbalancing:RemoveTags
                Resource: !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:targetgroup/*
              # AWS lists these as what RegisterTargets needs of its caller.
              - Sid: LetTargetsBeChecked
                Effect: Allow
                Action:
                  - ec2:DescribeInstances
                  - ec2:DescribeInternetGateways
                  - ec2:DescribeSubnets
                  - ec2:DescribeVpcs
                Resource: "*"
              # The load balancer reads the client as whoever writes an authenticate-cognito action.
              - Sid: WriteCognitoActions
                Effect: Allow
                Action: cognito-idp:DescribeUserPoolClient
                Resource: !Sub arn:${AWS::Partition}:cognito-idp:*:${AWS::AccountId}:userpool/*

        - !If
          - SurgeIsAllowed
          - PolicyName: surge
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Sid: ReadAutoScalingGroups
                  Effect: Allow
                  Action: autoscaling:DescribeAutoScalingGroups
                  Resource: "*"
                - Sid: BorrowAndReturnInstances
                  Effect: Allow
                  Action:
                    - autoscaling:CreateOrUpdateTags
                    - autoscaling:DeleteTags
                    - autoscaling:SetDesiredCapacity
                    - autoscaling:TerminateInstanceInAutoScalingGroup
                  Resource: !Sub arn:${AWS::Partition}:autoscaling:${AWS::Region}:${AWS::AccountId}:autoScalingGroup:*
                - Sid: DrainBeforeReturning
                  Effect: Allow
                  Action: ecs:UpdateContainerInstancesState
                  Resource: !Sub arn:${AWS::Partition}:ecs:${AWS::Region}:${AWS::AccountId}:container-instance/*
          - !Ref AWS::NoValue

Outputs:
  ServiceToken:
    Description: The ServiceToken of every cfn-bluegreen resource
    Value: !GetAtt Function.Arn
    Export:
      Name: !Sub ${AWS::StackName}-ServiceToken
  RoleArn:
    Description: The role that the function runs as
    Value: !GetAtt Role.Arn
