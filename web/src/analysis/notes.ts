// Where the data came from.

import type { Run } from '../schema/analysis';
import { h } from '../ui/dom';
import { worded } from '../ui/memory';
import { card, growingList } from '../ui/parts';
import { table, textColumn } from '../ui/table';
import type { Report } from './report';

function settingsOf({ settings, exit_status: status }: Run): string | null {
  const parts = Object.entries(settings).map(([key, value]) => `${key}: ${value}`);
  if (status) parts.unshift(`exit status ${status}`);
  return parts.join(', ') || null;
}

export function notesView(report: Report): HTMLElement {
  const { runs, notes } = report.json;
  const runsTable = table<Run>({
    label: 'runs',
    rows: runs,
    pageRows: 4,
    columns: [
      textColumn('Source', (run) => run.source),
      textColumn('Host', (run) => run.host || null),
      {
        title: 'Command and settings',
        kind: 'prose',
        key: (run) => run.command || settingsOf(run),
        cell: (run) => [h('code', run.command), ' ', h('span.muted', settingsOf(run))],
      },
    ],
  });
  const list = growingList(h('ul.remarks'), notes, 8, ({ text }) => h('li', worded(text)));
  return card('About the data', 'notes', null, runsTable, notes.length > 0 && list);
}
