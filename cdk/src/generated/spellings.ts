// Made by ./build.sh generate from the C property tables. Do not edit.
/** The properties whose name in a template is not just their name here with a capital. */
export const TEMPLATE_NAMES = new Map([
  ['ecsService', 'ECSService'],
  ['ecsServices', 'ECSServices'],
  ['enableEcsManagedTags', 'EnableECSManagedTags'],
]);

/** The properties whose keys are the user's own. */
export const MAPS = new Set(['authenticationRequestExtraParams']);
