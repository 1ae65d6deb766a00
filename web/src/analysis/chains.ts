// The chains of kernels that one kernel could replace, and a diagram of the chosen one.

import type { Chain, Finding } from '../schema/analysis';
import { goToView } from '../ui/address';
import { type Child, fill, h } from '../ui/dom';
import { Figure, svgDrawing } from '../ui/figure';
import { bytes, count, plain, time } from '../ui/format';
import { card, remarks } from '../ui/parts';
import { figureColumn, nameColumn, Table } from '../ui/table';
import { chainDiagram, mostLinks, sumOver, touchedBy } from './chain-diagram';
import type { Report } from './report';

interface Row {
  finding: Finding;
  chain: Chain;
}

export function chainsView(report: Report): { element: Child; show: (finding: Finding) => void } {
  const rows = report.json.findings.flatMap((finding) =>
    (finding.chains ?? []).map((chain): Row => ({ finding, chain })),
  );
  let chosen = rows.at(0);
  const nameOf = ({ finding: { place, device, kernels }, chain }: Row): string => {
    const kernel = kernels?.length ? report.nameOf(report.json.kernels[kernels[0]]) : 'copies';
    const parts = [place.part || kernel, chain.phase !== 'optimiser' && chain.phase];
    return [...parts, report.severalDevices && `GPU ${device}`].filter(Boolean).join(', ');
  };
  const steps = ({ finding }: Row): number => report.loopSteps(finding.device) ?? 1;
  const each = report.loopSteps() === undefined ? 'in the run' : 'in one step';
  const timeOf = (row: Row): number | null =>
    row.chain.links.some((link) => link.time_ns === null)
      ? null
      : sumOver(row.chain, (link) => link.time_ns ?? 0) / steps(row);

  const figure = new Figure(
    'Chain',
    svgDrawing((colours, width) => chainDiagram(report, (chosen as Row).chain, colours, width)),
  );
  const [title, below] = [h('h3'), h('div')];
  const pick = (row: Row): void => {
    chosen = row;
    const hidden = row.chain.links.length - mostLinks;
    list.reveal(row);
    fill(title, `One run of ${nameOf(row)}`);
    fill(below, remarks([hidden > 0 && `${count(hidden)} more are in the sum, and not drawn.`]));
    figure.redraw();
  };
  const list = new Table<Row>({
    label: 'chains',
    rows,
    columns: [
      nameColumn('Chain', rows, nameOf),
      figureColumn(
        'Kernels',
        ({ chain }) => sumOver(chain, (link) => link.calls) / chain.count,
        count,
        {
          meaning: 'The launches and copies in one run of the chain.',
        },
      ),
      figureColumn('Runs', (row) => row.chain.count / steps(row), plain),
      figureColumn('Time', timeOf, time),
      figureColumn('Touched', (row) => sumOver(row.chain, touchedBy) / steps(row), bytes, {
        meaning: 'The distinct bytes of each call, added up.',
      }),
      figureColumn(
        'Fused',
        (row) => sumOver(row.chain, (link) => link.kept_bytes) / steps(row),
        bytes,
        {
          meaning: 'The bytes that one kernel would still read and write.',
        },
      ),
    ],
    marked: (row) => row === chosen,
    pick,
  });
  const show = (finding: Finding): void => {
    pick(rows.find((row) => row.finding === finding) as Row);
    goToView('chains');
  };
  if (!chosen) return { element: null, show };
  pick(chosen);
  report.follow(() => figure.redraw());
  const words = remarks([
    `Runs, times and bytes are those ${each}. A chain that each layer repeats is one row.`,
  ]);
  const body = h(
    'div.columns',
    h('div.stack', list.element, words),
    h('div', title, figure.element, below),
  );
  return { element: card('Kernels to fuse', 'chains', figure.save, body), show };
}
