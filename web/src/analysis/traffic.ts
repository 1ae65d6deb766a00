// Traffic in tables, with the marks of the text report (src/report/text/cells.cpp).

import type { Maybe, Traffic, Unknowns } from '../schema/analysis';
import { type Child, h } from '../ui/dom';
import { bytes, gigabytes, markedPercent, percent } from '../ui/format';
import { badge, known, share, unknown } from '../ui/parts';
import type { Column } from '../ui/table';
import { meaning, methods } from './meanings';

/** Bytes with their error bar. Where the error is the larger, only the upper end means anything. */
export function estimate(value: Maybe, error: Maybe, divisor = 1, whyNot?: string): Child {
  if (value === null) return unknown(whyNot);
  if (!error) return bytes(value / divisor);
  if (error >= value) return `<${bytes((value + error) / divisor)}`;
  return [bytes(value / divisor), h('span.error', `±${Math.ceil((100 * error) / value)}%`)];
}

/** Of traffic that its error swamps: the upper end over the estimate, or 0 if it has no ratio. */
export function upperEnd({ bytes: total, error_bytes: error }: Traffic): number | undefined {
  if (total === null || !error || error < total) return undefined;
  return total > 0 ? 1 + error / total : 0;
}

export function methodText({ method, coverage_pct: coverage }: Traffic): string {
  const part = method === 'counted' ? 'the launches' : 'the time';
  const scaled = coverage < 99.5 ? ` Scaled from ${percent(coverage)} of ${part}.` : '';
  return (methods[method] ?? '') + scaled;
}

export function methodBadge(traffic: Traffic): HTMLElement {
  const part = traffic.coverage_pct < 99.5 ? ` ${percent(traffic.coverage_pct)}` : '';
  return badge(traffic.method + part, methodText(traffic));
}

export interface HbmOf {
  hbm: Traffic | null;
  /** Bytes are shown divided by this. */
  calls: number;
  unknown: Unknowns;
}

export const tooVague = 'the error exceeds the estimate';

function whyNot(row: HbmOf, key: string): string | undefined {
  const why = row.unknown;
  return why[`traffic.hbm.${key}`] ?? why[`hbm.${key}`] ?? why['traffic.hbm'] ?? why.hbm;
}

export function rateCell(row: HbmOf): Child {
  const { hbm } = row;
  if (hbm?.method === 'counted' && hbm.least_bytes_per_s != null) {
    return `>${gigabytes(hbm.least_bytes_per_s)}`;
  }
  const high = hbm ? upperEnd(hbm) : undefined;
  if (high === undefined || hbm?.bytes_per_s == null) {
    return known(hbm?.bytes_per_s, gigabytes, whyNot(row, 'bytes_per_s'));
  }
  return high > 0 ? `<${gigabytes(hbm.bytes_per_s * high)}` : unknown(tooVague);
}

function peakCell(row: HbmOf): Child {
  const { hbm } = row;
  if (hbm?.method === 'counted' && hbm.least_pct_of_peak != null) {
    return hbm.least_pct_of_peak >= 0.1 ? `>${percent(hbm.least_pct_of_peak)}` : null;
  }
  if (hbm?.pct_of_peak == null) return unknown(whyNot(row, 'pct_of_peak'));
  const high = upperEnd(hbm);
  if (high === undefined) return share(hbm.pct_of_peak, hbm.excess_cause);
  const most = hbm.pct_of_peak * high;
  if (high === 0 || most > 100) return unknown(tooVague);
  const cell = share(Math.max(most, 0.1), '', 'grey');
  cell.firstElementChild?.prepend('<');
  return cell;
}

function ceilingCell(row: HbmOf): Child {
  const { hbm } = row;
  if (hbm?.pct_of_ceiling == null) return unknown(whyNot(row, 'pct_of_ceiling'));
  if (upperEnd(hbm) !== undefined) return unknown(tooVague);
  return markedPercent(hbm.pct_of_ceiling);
}

export function directionColumns<Row>(of: (row: Row) => HbmOf, each: string): Column<Row>[] {
  const column = columnsOf(of);
  const direction = (title: string, text: string, way: 'read' | 'write'): Column<Row> => {
    const total = (row: HbmOf): Maybe => row.hbm?.[`${way}_bytes`] ?? null;
    const error = (row: HbmOf): Maybe => row.hbm?.[`${way}_error_bytes`] ?? null;
    return column(
      title + each,
      text,
      (row) => total(row) && Number(total(row)) / row.calls,
      (row) => estimate(total(row), error(row), row.calls, whyNot(row, `${way}_bytes`)),
    );
  };
  return [direction('Read', meaning.read, 'read'), direction('Written', meaning.written, 'write')];
}

function columnsOf<Row>(of: (row: Row) => HbmOf) {
  return (
    title: string,
    text: string,
    key: (row: HbmOf) => Maybe | string | undefined,
    cell: (row: HbmOf) => Child,
  ): Column<Row> => ({ title, meaning: text, key: (r) => key(of(r)), cell: (r) => cell(of(r)) });
}

export function rateColumns<Row>(of: (row: Row) => HbmOf): Column<Row>[] {
  const column = columnsOf(of);
  return [
    column('GB/s', meaning.rate, (r) => r.hbm?.bytes_per_s ?? r.hbm?.least_bytes_per_s, rateCell),
    column(
      'Of peak',
      meaning.peak,
      // A rate whose peak is unknown keeps the column, sorts last, and gives the reason.
      (r) => r.hbm?.pct_of_peak ?? r.hbm?.least_pct_of_peak ?? (r.hbm?.bytes_per_s && -1),
      peakCell,
    ),
  ];
}

/** `each` says what the bytes are of: " a call". */
export function hbmColumns<Row>(of: (row: Row) => HbmOf, each: string): Column<Row>[] {
  const column = columnsOf(of);
  return [
    ...directionColumns(of, each),
    ...rateColumns(of),
    column('Of ceiling', meaning.ceiling, (r) => r.hbm?.pct_of_ceiling, ceilingCell),
    {
      ...column(
        'Method',
        meaning.method,
        (r) => r.hbm?.method,
        (r) => r.hbm && methodBadge(r.hbm),
      ),
      kind: 'word',
    },
  ];
}
