// Made by ./build.sh generate from the C property tables. Do not edit.
export * from './cfn-blue-green-listener';
export * from './cfn-blue-green-listener-rule';
export * from './cfn-blue-green-service';
export * from './cfn-ecs-deployment';
export * from './cfn-ecs-deployment-group';
export * from './cfn-initial-value';
export * from './cfn-target-group-association';
export * from './cfn-target-registration';
export * from './deployment-options';
