// The line that shares the height between the timeline and the panes.
const USUAL = 52, STEP = 5;

/** @param {HTMLElement} divider @param {HTMLElement} whole */
export function mountDivider(divider, whole) {
  let share = USUAL;

  /** @param {number} percent Of the height, for the timeline. */
  function move(percent) {
    share = Math.min(Math.max(percent, 0), 100);
    whole.style.setProperty('--split', `${share}%`);
    divider.setAttribute('aria-valuenow', share.toFixed());
    sessionStorage.setItem('split', String(share));
  }

  divider.onpointerdown = event => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = event => {
    const { top, height } = whole.getBoundingClientRect();
    if (divider.hasPointerCapture(event.pointerId)) move(100 * (event.clientY - top) / height);
  };
  divider.ondblclick = () => move(USUAL);
  divider.onkeydown = event => {
    if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    move(share + (event.key === 'ArrowUp' ? -STEP : STEP));
  };
  move(Number(sessionStorage.getItem('split') ?? USUAL));
}
