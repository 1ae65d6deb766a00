// What to try, the largest saving first. Kernels with the same trouble share an entry.

import type { Advice, Finding } from '../schema/analysis';
import { type Child, h } from '../ui/dom';
import { time } from '../ui/format';
import { button, card, growingList, term } from '../ui/parts';
import { meaning } from './meanings';
import type { Report } from './report';

export function saving(ns: number | null): Child {
  return ns !== null && [h('strong', `Save up to ${time(ns)}.`), ' '];
}

function caseLine(report: Report, finding: Finding, withSaving: boolean): HTMLElement {
  const kernel = finding.kernel === undefined ? undefined : report.json.kernels[finding.kernel];
  const link =
    kernel &&
    button(report.nameWithDevice(kernel), () => {
      report.choose(kernel);
      document.getElementById('kernel')?.scrollIntoView();
    });
  link?.classList.add('link');
  const ns = finding.saving_per_step_ns ?? finding.saving_ns;
  const part = withSaving && ns !== null && ` (up to ${time(ns)})`;
  const place = [...new Set([finding.place.part, finding.place.line])].filter(Boolean).join(', ');
  const subject = link ?? place;
  return h('li', subject !== '' && [subject, ': '], finding.evidence, part);
}

export function findingsView(report: Report): Child {
  const { advice } = report.json;
  if (advice.length === 0) return null;
  const entries = new Map<HTMLElement, Finding[]>();
  const mark = (cases: Finding[], element: HTMLElement): void => {
    const concerned = cases.some(
      ({ kernel }) => kernel !== undefined && kernel === report.kernel?.id,
    );
    element.classList.toggle('marked', concerned);
  };
  const entry = ({ lead, findings }: Advice): HTMLElement => {
    const cases = findings.map((position) => report.json.findings[position]);
    const element = h(
      'li',
      h('p', lead !== '' && [h('strong', lead), ' '], cases[0].text),
      growingList(h('ul.cases'), cases, 1, (each) => caseLine(report, each, cases.length > 1)),
    );
    entries.set(element, cases);
    mark(cases, element);
    return element;
  };
  const list = growingList(h('ol.findings'), advice, 3, entry);
  report.follow(() => entries.forEach(mark));
  const order = term('largest saving first', `${meaning.saving} Savings in one kernel overlap.`);
  return card('Findings', 'findings', advice.length > 1 && h('span.remarks', order), list);
}
