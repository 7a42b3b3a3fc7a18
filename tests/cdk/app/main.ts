/** Synthesises every app into out/NAME, in one process because aws-cdk-lib is slow to load. */

import { writeFileSync } from 'node:fs';
import { App } from 'aws-cdk-lib';
import { MISTAKES } from './mistakes';
import { STACKS } from './stacks';

function synthesise(name: string, define: (app: App) => unknown): void {
  const app = new App({ outdir: `out/${name}`, analyticsReporting: false, stackTraces: false, treeMetadata: false });
  define(app);
  if (app.synth().manifest.missing) {
    throw new Error(`${name} needs a context lookup`);
  }
}

for (const [name, define] of Object.entries(STACKS)) {
  synthesise(name, define);
}

const complaints: Record<string, string> = {};
for (const [name, define] of Object.entries(MISTAKES)) {
  try {
    synthesise(name, define);
    complaints[name] = '';
  } catch (error) {
    complaints[name] = String(error);
  }
}
writeFileSync('out/complaints.json', JSON.stringify(complaints));
