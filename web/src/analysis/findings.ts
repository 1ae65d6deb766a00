// What to try, the largest saving first. Kernels with the same trouble share an entry.

import type { Advice, Finding } from '../schema/analysis';
import { goToView } from '../ui/address';
import { type Child, h } from '../ui/dom';
import { sentence, time } from '../ui/format';
import { card, growingList, linkButton, term } from '../ui/parts';
import { meaning } from './meanings';
import type { Report } from './report';

type ShowChains = (finding: Finding) => void;

function ownSaving({ saving_per_step_ns: aStep, saving_ns: all }: Finding): Child {
  if (aStep !== undefined) return ` Up to ${time(aStep)} a step.`;
  return all !== null && ` Up to ${time(all)} over all its calls.`;
}

function caseLine(
  report: Report,
  position: number,
  alone: boolean,
  showChains: ShowChains,
): HTMLElement {
  const finding = report.json.findings[position];
  const place = report.extras.finding_places[position];
  const kernel = finding.kernel === undefined ? undefined : report.json.kernels[finding.kernel];
  const showKernel = (): void => {
    report.choose(kernel);
    goToView('kernel');
  };
  return h(
    'li',
    h(
      'div.subject',
      place && h('span.place', place),
      kernel && linkButton(report.nameWithDevice(kernel), showKernel),
      finding.chains && linkButton('Show the chain', () => showChains(finding)),
    ),
    finding.evidence && sentence(`Evidence: ${finding.evidence}`),
    !alone && ownSaving(finding),
  );
}

export function findingsView(report: Report, showChains: ShowChains): Child {
  const { advice, findings: all } = report.json;
  if (advice.length === 0) return null;
  const entries = new Map<HTMLElement, number[]>();
  const mark = (cases: number[], element: HTMLElement): void => {
    const concerned = cases.some((at) => all[at].kernels?.includes(report.kernel?.id ?? -1));
    element.classList.toggle('marked', concerned);
  };
  const entry = ({ lead, findings: cases, device }: Advice): HTMLElement => {
    const element = h(
      'li',
      h('p', lead !== '' && [h('strong', report.scoped(lead, device)), ' '], all[cases[0]].text),
      growingList(h('ul.cases'), cases, 1, (at) =>
        caseLine(report, at, cases.length === 1, showChains),
      ),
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
