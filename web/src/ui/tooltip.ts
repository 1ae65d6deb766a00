// One tooltip for the page: for charts, and for any element with a data-tip attribute.

import { type Child, fill, h, styled } from './dom';

const box = h('div.tooltip', {
  id: 'tooltip',
  role: 'tooltip',
  'aria-live': 'polite',
  hidden: true,
});

export function showTip(x: number, y: number, content: Child): void {
  fill(box, content);
  styled(box, { left: '0', top: '0' }).hidden = false;
  const { width, height } = box.getBoundingClientRect();
  const left = Math.max(4, Math.min(x + 12, document.documentElement.clientWidth - width - 4));
  const top = y + 16 + height > innerHeight ? Math.max(4, y - height - 24) : y + 16;
  styled(box, { left: `${left}px`, top: `${top}px` });
}

export function hideTip(): void {
  box.hidden = true;
}

/** A heading over lines; those that are empty are left out. */
export function tipLines(title: string, ...lines: (string | false | null | undefined)[]): Child {
  return [h('strong', title), lines.map((line) => line && h('div', line))];
}

export function startTooltips(): void {
  document.body.append(box);
  const owner = (event: Event): Element | null =>
    event.target instanceof Element ? event.target.closest('[data-tip]') : null;
  const enter = (event: Event): void => {
    const element = owner(event);
    if (!element) return;
    const { left, bottom } = element.getBoundingClientRect();
    element.setAttribute('aria-describedby', box.id);
    showTip(left - 12, bottom - 10, element.getAttribute('data-tip'));
  };
  const leave = (event: Event): void => {
    if (owner(event)) hideTip();
  };
  // A page that keys scroll passes under the resting pointer, which must not take the tip away.
  let byKeys = false;
  addEventListener('keydown', () => (byKeys = true), { capture: true });
  const onMove = (event: MouseEvent): void => {
    if (!byKeys || (event.movementX === 0 && event.movementY === 0)) return;
    byKeys = false;
    hideTip();
    enter(event);
  };
  addEventListener('mousemove', onMove, { capture: true });
  addEventListener('mouseover', (event) => byKeys || enter(event));
  addEventListener('focusin', enter);
  addEventListener('mouseout', (event) => byKeys || leave(event));
  addEventListener('focusout', leave);
  addEventListener('wheel', hideTip, { passive: true });
  addEventListener('keydown', (event) => event.key === 'Escape' && hideTip());
}
