// Figures, spelled as the text report spells them (src/support/units.cpp).

const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

export function count(value: number): string {
  return grouped.format(value);
}

/** "12 kernels", "1 launch" */
export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : /(ch|s)$/.test(noun) ? 'es' : 's'}`;
}

function threeDigits(value: number): string {
  const size = Math.abs(value);
  return size >= 99.95 ? count(value) : value.toFixed(size >= 9.995 ? 1 : 2);
}

function inFittingUnit(value: number, units: string[]): string {
  let i = 0;
  while (i + 1 < units.length && Math.abs(value) >= 999.5 * 1000 ** i) i++;
  return `${i === 0 ? value.toFixed(0) : threeDigits(value / 1000 ** i)} ${units[i]}`;
}

export function bytes(value: number): string {
  return inFittingUnit(value, ['B', 'kB', 'MB', 'GB', 'TB', 'PB']);
}

export function binaryBytes(value: number): string {
  const i = Math.max(0, Math.min(4, Math.floor(Math.log2(value) / 10 + 1e-9)));
  return `${Number((value / 1024 ** i).toPrecision(3))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][i]}`;
}

export function time(ns: number): string {
  return inFittingUnit(ns, ['ns', 'us', 'ms', 's']);
}

export function latency(ns: number): string {
  return `${ns.toFixed(1)} ns`;
}

export function gigabytes(value: number): string {
  return threeDigits(value / 1e9);
}

export function rate(bytesPerS: number): string {
  return `${gigabytes(bytesPerS)} GB/s`;
}

export function flopRate(flopsPerS: number): string {
  return flopsPerS >= 1e12
    ? `${threeDigits(flopsPerS / 1e12)} TFLOP/s`
    : `${threeDigits(flopsPerS / 1e9)} GFLOP/s`;
}

export function percent(pct: number): string {
  if (pct === 0) return '0%';
  // The text report rounds a tie to the even digit, and an eighth of a sector is one.
  if (pct >= 10 && pct % 2 === 0.5) return `${Math.floor(pct)}%`;
  return pct > 0 && pct < 0.1 ? '<0.1%' : `${pct.toFixed(pct < 9.95 ? 1 : 0)}%`;
}

/** One above 100% is marked with "*", which a remark explains. */
export function markedPercent(pct: number): string {
  return percent(pct) + (pct > 100 ? '*' : '');
}

export function tenthsPercent(pct: number): string {
  return `${pct.toFixed(1)}%`;
}

export function signedPercent(pct: number): string {
  const sign = Math.abs(pct) < 0.05 ? '' : pct < 0 ? '−' : '+';
  return `${sign}${Math.abs(pct).toFixed(1)}%`;
}

export function signedTime(ns: number): string {
  return `${ns < 0 ? '−' : ns > 0 ? '+' : ''}${time(Math.abs(ns))}`;
}

export function speedup(times: number): string {
  return `${times.toFixed(2)}x`;
}

/** A figure of no fixed unit or size. */
export function plain(value: number): string {
  return Math.abs(value) >= 999.5 ? count(value) : String(Number(value.toPrecision(3)));
}

/** "100", "10k", "1T" */
export function prefixed(value: number): string {
  const i = Math.max(0, Math.min(6, Math.floor(Math.log10(value) / 3 + 1e-9)));
  return `${Number((value / 1000 ** i).toPrecision(3))}${['', ...'kMGTPE'][i]}`;
}

/** A clause of the analysis as a sentence. A counter's name keeps its spelling. */
export function sentence(clause: string): string {
  if (!clause) return '';
  const text = /^\S*_/.test(clause) ? clause : clause[0].toUpperCase() + clause.slice(1);
  return text.endsWith('.') ? text : `${text}.`;
}

export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${[...text].slice(0, Math.max(length - 1, 0)).join('')}…`;
}
