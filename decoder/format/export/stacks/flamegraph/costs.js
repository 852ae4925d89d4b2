// The look of one run: coloured by binary, beside its hottest functions.
import { colour } from './colours.js';
import { element, percent } from './graph.js';
import { LUMP } from './model.js';
import { ASIDE_ROWS, amount, functions, search, start, state, titleOf } from './view.js';

start({
  describe(frame) {
    const { tree, root, weight } = state, calls = frame.sum(tree.calls);
    const inferred = frame.sum(tree.inferred);
    return [
      titleOf(frame),
      frame.id > LUMP && functions[frame.id].binary.name,
      functions[frame.id]?.isInlined && 'Inlined in its caller',
      ...state.weights.map((_, i) => {
        const total = frame.sum(tree.total[i]);
        return `${amount(total, i)}, ${percent(total, root.sum(tree.total[i]))}`;
      }),
      frame.id > LUMP && `${amount(frame.sum(tree.self[weight]))} in itself`,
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
