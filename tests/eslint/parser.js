// The parser of Debian's ESLint stops short of `?.` and `??`. Acorn, which lies below it, has them.
const acorn = require('acorn');

/** @param {string} text */
exports.parse = text => {
  const tokens = [], comments = [];
  const tree = acorn.parse(text, {
    ecmaVersion: 2022, sourceType: 'module', ranges: true, locations: true, onToken: tokens, onComment: comments,
  });
  const spelled = token => ({ ...token, type: 'Punctuator', value: text.slice(token.start, token.end) });
  return { ...tree, comments, tokens: tokens.filter(token => token.end > token.start).map(spelled) };
};
