
// The look of one run: coloured by binary, beside its hottest functions.
/** @type {Record<string, number[]>} */
const HUES = { program: [24, 44, 6], library: [140, 166, 100, 120], kernel: [216, 240], wait: [285] };
const LEGEND = 8;

// A hue for each binary, and a shade of it for each name.
/** @type {Record<string, number>} */
const huesTaken = { program: 0, library: 0, kernel: 0, wait: 0 };
/** @param {Binary} binary @param {string} name @returns {string} */
function colour(binary, name = '') {
  const hues = HUES[binary.kind];
  if (!hues) return 'var(--plain)';
  binary.hue ??= hues[huesTaken[binary.kind]++ % hues.length];
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash + name.charCodeAt(i), 0x9e3779b1) >>> 0;
  const turn = name ? (hash >>> 24) % 9 - 4 : 0, shade = (hash >>> 12) % 11;
  const light = (binary.kind === 'kernel' ? 75 : 65) + shade;
  return `hsl(${binary.hue + turn} ${binary.kind === 'library' ? 52 : 92}% ${light}%)`;
}

start({
  fill: frame => colour(functions[frame.id].binary, titleOf(frame)),

  legend(boxes) {
    const binaries = new Set(boxes.filter(box => box.frame.id).map(box => functions[box.frame.id].binary));
    const named = [...binaries].filter(binary => binary.name).slice(0, LEGEND);
    return named.map(binary => [binary.name, colour(binary)]);
  },

  describe(frame) {
    const { tree, root, weight } = state, calls = frame.sum(tree.calls);
    const inferred = frame.sum(tree.inferred);
    return [
      titleOf(frame),
      frame.id && functions[frame.id].binary.name,
      functions[frame.id]?.isInlined && 'Inlined in its caller',
      ...tree.weights.map((_, i) => {
        const total = frame.sum(tree.total[i]);
        return `${amount(total, i)}, ${percent(total, root.sum(tree.total[i]))}`;
      }),
      frame.id && `${amount(frame.sum(tree.self[weight]))} in itself`,
      calls && `${calls.toLocaleString('en')} call${calls === 1 ? '' : 's'}`,
      inferred && `Inferred, not seen, for ${percent(inferred, frame.sum(tree.total[0]))}`,
    ];
  },

  asideTitle: 'Hottest functions, by themselves',

  aside() {
    const { tree, zoom, weight } = state, whole = zoom.sum(tree.total[weight]);
    const rows = zoom.hottest(functions.length, weight, ASIDE_ROWS);
    return rows.map(([id, cost]) => {
      const { name, binary, isInlined } = functions[id], row = element('button', '');
      row.append(element('span', isInlined ? `${name} (inlined)` : name), element('small', percent(cost, whole)));
      row.title = `${name}: ${amount(cost)}`;
      row.style.cssText = `--fill:${colour(binary)};--share:${100 * cost / rows[0][1]}%`;
      row.onclick = () => search(`^${name.replace(/[^\w:]/g, c => c < '\x7f' ? `\\${c}` : c)}$`);
      return row;
    });
  },
});
