// Bandwidth over time with the steps, kernels and transfers under it, and the ways to zoom.

import type { Report } from '../analysis/report';
import type { WhichStep } from '../analysis/steps';
import type { Step } from '../schema/analysis';
import { goToView } from '../ui/address';
import { fill, h, styled } from '../ui/dom';
import { Figure, svgDrawing } from '../ui/figure';
import { count } from '../ui/format';
import { button, card, remarks } from '../ui/parts';
import { hideTip, showTip } from '../ui/tooltip';
import { firstFrom, type Stretch } from './columns';
import { drawTimeline, plotWidth } from './draw';
import { gutter, overview, Scene } from './scene';
import { trafficIn } from './traffic';
import type { Lane, Timeline } from './unpack';
import { caveats, type Piece, pointedAt, pointsIn, status } from './words';

const shortestNs = 100;

export class TimelineView {
  readonly element: HTMLElement;
  private scene: Scene | undefined;
  private stretch: Stretch = { from: 0, to: 1 };
  private drag: { x: number; kind: 'brush' | 'move' | 'overview'; stretch: Stretch } | undefined;
  private frame = 0;
  /** Until the view is moved in any other way. */
  private zoomedTo: Piece | undefined;
  private readonly figure: Figure;
  private readonly status = h('p.status');
  private readonly traffic = h('p.traffic');
  private readonly which = h('span.which');
  private readonly notes = h('div');
  private readonly brush = h('div.brush', { hidden: true });
  private readonly nextLaunch = button(
    'Next launch',
    () => this.next(this.scene?.chosen),
    'Zoom to the next launch of the chosen kernel (n)',
  );
  private readonly nextStep = button(
    'Next step',
    () => this.next(this.scene?.steps),
    'Zoom to the next step (s)',
  );
  private readonly toLoop = button('Main loop', () => this.showMainLoop());

  constructor(
    private readonly report: Report,
    private readonly timeline: Timeline,
  ) {
    const drawing = svgDrawing((colours, width) =>
      drawTimeline(this.scene as Scene, this.stretch, colours, width),
    );
    this.figure = new Figure(
      'Timeline',
      {
        ...drawing,
        show: (host, colours, width) => {
          drawing.show(host, colours, width);
          fill(this.status, status(this.scene as Scene, this.stretch, width));
          fill(this.traffic, trafficIn(this.scene as Scene, this.stretch));
          fill(this.which, this.position());
          fill(this.notes, remarks(caveats(this.scene as Scene, timeline, this.stretch)));
        },
        points: (host) =>
          pointsIn(this.scene as Scene, this.stretch, host.clientWidth, (piece) =>
            this.pick(piece),
          ),
      },
      [',', '.'],
    );
    const tools = [
      this.which,
      this.nextLaunch,
      this.nextStep,
      button('+', () => this.zoom(0.5), 'Zoom in (+)'),
      button('−', () => this.zoom(2), 'Zoom out (-)'),
      this.toLoop,
      button('Whole run', () => this.zoom(Infinity)),
      this.figure.save,
    ];
    const plot = h('div.timeline', this.figure.element, this.brush);
    const words = h('div', { 'aria-live': 'polite' }, this.traffic, this.status);
    this.element = card('Timeline', 'timeline', tools, words, plot, this.notes);
    this.listen(this.figure.element);
    report.follow(() => this.follow());
  }

  showStep(step: Step, which: WhichStep): void {
    this.report.chooseDevice(step.device);
    if (!this.scene) return;
    const position = this.report.json.steps.indexOf(step);
    this.scene = new Scene(this.report, this.scene.data, position);
    this.follow();
    const lane = this.scene.steps;
    if (lane?.step === position) {
      const lengths = lane.end.map((end, i) => end - lane.start[i]);
      const sorted = lengths.slice().sort();
      const wanted = sorted[which === 'slowest' ? sorted.length - 1 : sorted.length >> 1];
      this.zoomTo({ lane, index: lengths.indexOf(wanted) });
    }
    goToView('timeline');
  }

  private follow(): void {
    if (this.scene?.data.span.id !== this.report.deviceId) {
      const data = this.timeline.of(this.report.deviceId);
      this.scene = data && new Scene(this.report, data);
      if (this.scene) this.stretch = this.opening(this.scene.whole);
      this.zoomedTo = undefined;
    }
    this.scene?.follow();
    if (this.zoomedTo?.lane.holds === 'launch') this.zoomedTo = undefined;
    this.nextLaunch.disabled = !this.scene?.chosen?.start.length;
    this.nextStep.hidden = !this.scene?.steps;
    this.toLoop.hidden = !this.scene || !this.mainLoop();
    if (!this.scene) {
      fill(this.status, 'Nothing on this GPU has usable timestamps.');
      for (const part of [this.traffic, this.which, this.notes]) fill(part);
    }
    this.figure.setShown(this.scene !== undefined);
  }

  private get length(): number {
    return this.stretch.to - this.stretch.from;
  }

  private goTo(start: number, wanted: number): void {
    if (!this.scene) return;
    const { whole } = this.scene;
    const length = Math.min(Math.max(wanted, shortestNs), whole.to - whole.from);
    const from = Math.max(whole.from, Math.min(start, whole.to - length));
    this.stretch = { from, to: from + length };
    this.zoomedTo = undefined;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.figure.redraw());
  }

  /** The time at `part` of the width stays in its place. */
  private zoom(factor: number, part = 0.5): void {
    const length = Math.max(this.length * factor, shortestNs);
    this.goTo(this.stretch.from + part * (this.length - length), length);
  }

  private move(part: number, from = this.stretch.from): void {
    this.goTo(from + part * this.length, this.length);
  }

  /** A step fills the view, and a launch has its neighbours around it. */
  private zoomTo(piece: Piece): void {
    const { lane, index } = piece;
    const length = Math.max(lane.end[index] - lane.start[index], lane.holds === 'step' ? 0 : 1000);
    const margin = lane.holds === 'step' ? 0 : 3.5 * length;
    this.goTo(lane.start[index] - margin, length + 2 * margin);
    this.zoomedTo = piece;
  }

  // At the ends of the run a piece cannot be in the middle, so its successor is found by its number.
  private next(lane: Lane | undefined): void {
    if (!lane?.start.length) return;
    const index =
      this.zoomedTo?.lane === lane
        ? this.zoomedTo.index + 1
        : firstFrom(lane.start, this.stretch.from + this.length / 2 + 1);
    this.zoomTo({ lane, index: index % lane.start.length });
  }

  private pick(piece: Piece | undefined): void {
    if (piece?.lane.holds === 'step') this.zoomTo(piece);
    else if (piece) this.report.choose(this.scene?.kernelOf(piece.lane, piece.index));
  }

  private mainLoop(): Stretch | undefined {
    const { devices, steps } = this.report.json;
    const position = devices[this.report.deviceId].verdict.step;
    if (position === null || this.scene?.data.span.end_to_end) return undefined;
    const { from_ns: from = 0, to_ns: to = 0 } = steps[position];
    return to > from ? { from, to } : undefined;
  }

  // Where set-up takes most of the run, the whole would show little of the loop.
  private opening(whole: Stretch): Stretch {
    const loop = this.mainLoop();
    return loop && loop.to - loop.from < (whole.to - whole.from) / 2 ? loop : whole;
  }

  private showMainLoop(): void {
    const loop = this.mainLoop();
    if (loop) this.goTo(loop.from, loop.to - loop.from);
  }

  private position(): string {
    if (!this.zoomedTo || this.zoomedTo.lane.merged) return '';
    const { lane, index } = this.zoomedTo;
    const which = `${count(index + 1)} of ${count(lane.start.length)}`;
    return lane.holds === 'step' ? `${lane.label}, step ${which}` : `Launch ${which}`;
  }

  /** How far across the plot the pointer is, from 0 to 1, and how far down in pixels. */
  private place(event: MouseEvent): { part: number; x: number; y: number; pixels: number } {
    const { left, top, width } = this.figure.element.getBoundingClientRect();
    const pixels = plotWidth(width);
    const x = Math.max(gutter, Math.min(gutter + pixels, event.clientX - left));
    return { part: (x - gutter) / pixels, x, y: event.clientY - top, pixels };
  }

  private under(event: MouseEvent): ReturnType<typeof pointedAt> {
    const { part, y, pixels } = this.place(event);
    const from = this.stretch.from + part * this.length;
    return this.scene && pointedAt(this.scene, { from, to: from + this.length / pixels }, y);
  }

  private pointerMoved(event: PointerEvent): void {
    const { part, x, pixels } = this.place(event);
    const { drag, scene } = this;
    const tip = drag ? undefined : this.under(event)?.tip;
    if (tip) showTip(event.clientX, event.clientY, tip);
    else hideTip();
    if (drag?.kind === 'move') this.move((drag.x - x) / pixels, drag.stretch.from);
    if (drag?.kind === 'overview' && scene)
      this.move(-0.5, scene.whole.from + part * (scene.whole.to - scene.whole.from));
    if (drag?.kind === 'brush') {
      styled(this.brush, {
        left: `${Math.min(x, drag.x)}px`,
        width: `${Math.abs(x - drag.x)}px`,
      }).hidden = false;
    }
  }

  private pointerReleased(event: PointerEvent): void {
    const { x, pixels } = this.place(event);
    const { drag } = this;
    this.endDrag();
    if (drag?.kind !== 'brush') return;
    const nsAPixel = this.length / pixels;
    if (Math.abs(x - drag.x) < 4) this.pick(this.under(event)?.piece);
    else
      this.goTo(
        this.stretch.from + (Math.min(x, drag.x) - gutter) * nsAPixel,
        Math.abs(x - drag.x) * nsAPixel,
      );
  }

  private endDrag(): void {
    this.drag = undefined;
    this.brush.hidden = true;
  }

  private listen(plot: HTMLElement): void {
    const keys: Record<string, (() => void) | undefined> = {
      '+': () => this.zoom(0.5),
      '=': () => this.zoom(0.5),
      '-': () => this.zoom(2),
      '0': () => this.zoom(Infinity),
      ArrowLeft: () => this.move(-0.25),
      ArrowRight: () => this.move(0.25),
      n: () => this.next(this.scene?.chosen),
      s: () => this.next(this.scene?.steps),
    };
    this.element.addEventListener('keydown', (event) => {
      const action = keys[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
    plot.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      const { x, y } = this.place(event);
      const kind = y < overview.height ? 'overview' : event.shiftKey ? 'move' : 'brush';
      this.drag = { x, kind, stretch: this.stretch };
      plot.setPointerCapture(event.pointerId);
      this.pointerMoved(event);
    });
    plot.addEventListener('pointermove', (event) => this.pointerMoved(event));
    plot.addEventListener('pointerup', (event) => this.pointerReleased(event));
    plot.addEventListener('pointercancel', () => this.endDrag());
    plot.addEventListener('pointerleave', hideTip);
    plot.addEventListener('dblclick', () => this.zoom(Infinity));
    // A plain turn of the wheel must go on scrolling the page.
    const wheel = (event: WheelEvent): void => {
      const { part, pixels } = this.place(event);
      if (event.ctrlKey || event.metaKey)
        this.zoom(2 ** Math.max(-1, Math.min(1, event.deltaY / 100)), part);
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.move(event.deltaX / pixels);
      else return;
      event.preventDefault();
    };
    plot.addEventListener('wheel', wheel, { passive: false });
  }
}
