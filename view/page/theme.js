// Light or dark, as the system has it until the user chooses. The colours are in theme.css.
const root = document.documentElement, system = matchMedia('(prefers-color-scheme: dark)');

/** @type {Map<string, string>} */
const known = new Map();
/** @type {(() => void)[]} */
const listeners = [];

export const isDark = () => root.classList.contains('dark');

/**
 * The value of a variable such as "--ink", for a canvas.
 * @param {string} variable
 */
export function colour(variable) {
  if (!known.has(variable)) known.set(variable, getComputedStyle(root).getPropertyValue(variable).trim());
  return known.get(variable) ?? '';
}

/** @param {() => void} listener Is called when the colours have changed. */
export function onTheme(listener) {
  listeners.push(listener);
}

function apply() {
  const chosen = document.cookie.match(/ptdecode-theme=(dark|light)/)?.[1];
  root.classList.toggle('dark', chosen ? chosen === 'dark' : system.matches);
  known.clear();
  for (const listener of listeners) listener();
}

// A cookie, unlike localStorage, outlasts the port, which is another one for each run.
export function switchTheme() {
  const chosen = isDark() !== system.matches ? 'system' : isDark() ? 'light' : 'dark';
  document.cookie = `ptdecode-theme=${chosen}; path=/; max-age=31536000; samesite=strict`;
  apply();
}

system.addEventListener('change', apply);
apply();
