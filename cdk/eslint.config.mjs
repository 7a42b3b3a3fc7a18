// build.sh runs ESLint from the top of the checkout, so that it reaches the tests too.
import { fileURLToPath, URL } from 'node:url';
import eslint from '@eslint/js';
import typescript from 'typescript-eslint';

const tsconfigRootDir = fileURLToPath(new URL('.', import.meta.url));

export default [
  { ignores: ['cdk/src/generated/'] },
  eslint.configs.recommended,
  ...typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { project: 'tsconfig.json', tsconfigRootDir } },
    rules: {
      curly: 'error',
      eqeqeq: 'error',
      'max-len': ['error', 120],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
];
