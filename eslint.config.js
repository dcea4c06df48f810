import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['web/app/vendor/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['web/app/**', 'web/host/**', 'web/owner/**'], languageOptions: { globals: globals.browser } },
  { files: ['web/sdk/**'], languageOptions: { globals: globals['shared-node-browser'] } },
  { files: ['examples/**', 'e2e/**'], languageOptions: { globals: globals.node } },
  { files: ['web/test/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
