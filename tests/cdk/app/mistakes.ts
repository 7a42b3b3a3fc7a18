/** Apps that must not synthesise. */

import { App, Duration, SecretValue, Stack } from 'aws-cdk-lib';
import * as codedeploy from 'aws-cdk-lib/aws-codedeploy';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as elbv2 from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import { BlueGreen, BlueGreenProps, BlueGreenProvider, Migration } from 'cfn-bluegreen-cdk';
import { CODE_DEPLOY, logIn, Shop } from './shop';
import { Apps } from './stacks';

type Sound = ReturnType<Shop['pair']> & { listener: elbv2.ApplicationListener };

/** A sound stack, but for what `mistake` does to it or returns. */
function soundBut(mistake: (shop: Shop, sound: Sound) => Partial<BlueGreenProps>) {
  return (app: App) => {
    const shop = new Shop(app);
    const web = shop.pair('Web', 'web:1', CODE_DEPLOY);
    const sound = { ...web, listener: shop.listener('Production', 80, web.blueTargetGroup) };
    const provider = BlueGreenProvider.fromProviderName('cfn-bluegreen');
    return new BlueGreen(shop, 'BlueGreen', { ...sound, provider, ...mistake(shop, sound) });
  };
}

export const MISTAKES: Apps = {
  'no-route': soundBut(() => ({ listener: undefined })),
  'one-group': soundBut((_, sound) => ({ greenTargetGroup: sound.blueTargetGroup })),
  'swapped-groups': soundBut((_, sound) => ({
    blueTargetGroup: sound.greenTargetGroup,
    greenTargetGroup: sound.blueTargetGroup,
  })),
  'target-type': soundBut((shop) => ({
    greenTargetGroup: new elbv2.ApplicationTargetGroup(shop, 'Other', { vpc: shop.vpc, port: 80 }),
  })),
  'forgotten-rule': soundBut((shop, sound) => {
    shop.rule('Api', sound.listener, 1, sound.blueTargetGroup);
    return {};
  }),
  'forgotten-added-rule': soundBut((shop, sound) => {
    shop.addRule('Admin', sound.listener, 1, sound.blueTargetGroup);
    return {};
  }),
  'rule-elsewhere': soundBut((shop, sound) => ({
    rules: [shop.rule('Api', shop.listener('Other', 81), 1, sound.blueTargetGroup)],
  })),
  'listener-twice': soundBut((_, sound) => ({ testListener: sound.listener })),
  'listener-in-another-stack': soundBut((shop) => ({
    listener: new elbv2.ApplicationListener(new Stack(shop.node.root, 'edge'), 'Other', {
      loadBalancer: shop.loadBalancer,
      port: 8080,
    }),
  })),
  'provider-in-another-stack': soundBut((shop) => ({
    provider: BlueGreenProvider.of(new Stack(shop.node.root, 'platform')),
  })),
  'secret-reference': soundBut((_, sound) => {
    sound.listener.addAction('Login', { action: logIn(SecretValue.secretsManager('login'), sound.blueTargetGroup) });
    return {};
  }),
  'two-places-for-a-setting': soundBut((shop, { service, ...blueGreenDeploymentConfig }) => ({
    deploymentGroup: new codedeploy.EcsDeploymentGroup(shop, 'Group', { service, blueGreenDeploymentConfig }),
    terminationWaitTime: Duration.minutes(1),
  })),
  'forgotten-group': soundBut((shop, { service, ...blueGreenDeploymentConfig }) => {
    new codedeploy.EcsDeploymentGroup(shop, 'Group', { service, blueGreenDeploymentConfig });
    return { migration: Migration.RETAIN };
  }),
  'pinned-revision': soundBut((shop) =>
    shop.pair('Pinned', 'web:1', { taskDefinitionRevision: ecs.TaskDefinitionRevision.of(1) }),
  ),
  'adopting-a-rolling-service': soundBut((shop) => ({ ...shop.pair('Old', 'web:1'), migration: Migration.RETAIN })),
  'group-too-early': (app) => soundBut(() => ({ migration: Migration.RETAIN }))(app).deploymentGroup,
};
