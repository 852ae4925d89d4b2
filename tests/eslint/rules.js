module.exports = {
  parser: './parser.js',
  parserOptions: { ecmaVersion: 2020, sourceType: 'module' },
  extends: 'eslint:recommended',
  rules: {
    'no-undef': 'off', // tsc finds those, and knows the browser's names
    'no-unused-vars': 'off',
    'no-extra-semi': 'off', // it does not know the fields of a class
    'require-atomic-updates': 'off',
    'eqeqeq': 'error',
    'no-var': 'error',
    'prefer-const': ['error', { destructuring: 'all' }],
    'no-console': 'error',
    'no-eval': 'error',
    'no-trailing-spaces': 'error',
    'max-len': ['error', { code: 140, ignoreComments: true }],
    // Names from a recording stay text.
    'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(property => ({ property }))],
  },
};
