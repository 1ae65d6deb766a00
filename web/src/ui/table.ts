// A table that sorts, searches and turns pages, so that only a few of its rows are ever elements.

import { type Child, fill, h } from './dom';
import { count } from './format';
import { worded } from './memory';
import { fittingName, partings } from './names';
import { button, known, term } from './parts';

export interface Column<Row> {
  title: string;
  meaning?: string;
  /** A name takes the spare room and is cut to it; prose wraps. The default is a figure. */
  kind?: 'name' | 'word' | 'prose';
  cell: (row: Row) => Child;
  /** What it sorts by. The column is left out if no row has it. */
  key?: (row: Row) => number | string | null | undefined;
  /** It stays even then, as a limit does: its cells give the reason. */
  always?: boolean;
}

export interface TableOptions<Row> {
  label: string;
  columns: (Column<Row> | false)[];
  rows: Row[];
  pageRows?: number;
  searchText?: (row: Row) => string;
  pick?: (row: Row) => void;
  marked?: (row: Row) => boolean;
}

export class Table<Row> {
  readonly element: HTMLElement;
  readonly search = h('input', { type: 'search', placeholder: 'Search' }) as HTMLInputElement;

  private readonly columns: Column<Row>[];
  private readonly headers: HTMLElement[];
  private readonly pageRows: number;
  private readonly body = h('tbody');
  private readonly place = h('span', { 'aria-live': 'polite' });
  private readonly back = button('‹', () => this.turn(-1), 'Previous page');
  private readonly on = button('›', () => this.turn(1), 'Next page');
  private readonly pager = h('div.pager', this.place, this.back, this.on);
  private sorted: Row[];
  private matching: Row[];
  private first = 0;

  constructor(private readonly options: TableOptions<Row>) {
    const { rows, label } = options;
    this.columns = options.columns.filter(
      (column): column is Column<Row> =>
        column !== false &&
        (column.always || !column.key || rows.some((row) => column.key?.(row) != null)),
    );
    this.headers = this.columns.map((column) => this.header(column));
    this.pageRows = options.pageRows ?? 10;
    this.sorted = this.matching = rows;
    const role = options.pick && 'grid';
    const head = h('thead', h('tr', this.headers));
    const table = h('table', { 'aria-label': label, role }, head, this.body);
    this.element = h('div', h('div.scroll', table), this.pager);
    this.search.setAttribute('aria-label', `Search ${label}`);
    this.search.addEventListener('input', () => this.narrow());
    this.search.addEventListener('keydown', ({ key }) => {
      if (key !== 'Enter' || this.matching.length === 0) return;
      this.search.blur();
      options.pick?.(this.matching[0]);
    });
    this.draw();
  }

  /** Picks a neighbour of the marked row, as the rows are searched and sorted now. */
  step(by: number): void {
    const at = this.matching.findIndex((row) => this.options.marked?.(row));
    const row = this.matching[at < 0 ? 0 : at + by];
    if (row !== undefined) this.options.pick?.(row);
  }

  /** Marks the rows afresh, and turns to the page of this one. */
  reveal(row?: Row): void {
    const at = row === undefined ? -1 : this.matching.indexOf(row);
    if (at >= 0) this.first = at - (at % this.pageRows);
    const focused = this.body.contains(document.activeElement);
    this.draw();
    if (focused) this.body.querySelector<HTMLElement>('tr[tabindex="0"]')?.focus();
  }

  private header(column: Column<Row>): HTMLElement {
    const cell = h(`th.${column.kind ?? 'figure'}`, { scope: 'col' });
    if (!column.key || this.options.rows.length < 2) {
      fill(cell, term(column.title, column.meaning));
      return cell;
    }
    const onclick = (): void => this.sort(column, cell);
    const selector = column.meaning ? 'button.term' : 'button';
    fill(
      cell,
      h(
        selector,
        { type: 'button', onclick, 'data-tip': column.meaning && worded(column.meaning) },
        column.title,
      ),
    );
    return cell;
  }

  private sort(column: Column<Row>, header: HTMLElement): void {
    const was = header.getAttribute('aria-sort');
    const ascending = was ? was === 'descending' : column.kind !== undefined;
    for (const each of this.headers) each.removeAttribute('aria-sort');
    header.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
    const keyed = this.options.rows.map((row) => ({ row, key: column.key?.(row) }));
    keyed.sort(({ key: a }, { key: b }) => {
      if (a == null || b == null) return Number(a == null) - Number(b == null); // unknown is last
      return (Number(a > b) - Number(a < b)) * (ascending ? 1 : -1);
    });
    this.sorted = keyed.map(({ row }) => row);
    this.narrow();
  }

  private narrow(): void {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    this.matching = this.sorted.filter((row) => {
      const text = words.length > 0 ? this.options.searchText?.(row).toLowerCase() : '';
      return words.every((word) => text?.includes(word));
    });
    this.first = 0;
    this.draw();
  }

  private turn(pages: number): void {
    this.first += pages * this.pageRows;
    this.draw();
  }

  private draw(): void {
    const all = this.matching.length;
    const page = this.matching.slice(this.first, this.first + this.pageRows);
    const tabStop = Math.max(
      0,
      page.findIndex((row) => this.options.marked?.(row)),
    );
    fill(
      this.body,
      page.map((row, i) => this.row(row, i === tabStop)),
    );
    const last = this.first + page.length;
    const place = `${count(this.first + 1)} to ${count(last)} of ${count(all)}`;
    fill(this.place, all === 0 ? 'Nothing matches' : place);
    this.back.disabled = this.first === 0;
    this.on.disabled = last >= all;
    this.pager.hidden = page.length === this.options.rows.length;
  }

  private row(row: Row, tabStop: boolean): HTMLElement {
    const { pick, marked } = this.options;
    const cells = this.columns.map(({ kind, cell }) => h(`td.${kind ?? 'figure'}`, cell(row)));
    const element = h(marked?.(row) ? 'tr.marked' : 'tr', cells);
    if (!pick) return element;
    element.tabIndex = tabStop ? 0 : -1;
    element.setAttribute('aria-selected', String(marked?.(row) ?? false));
    element.addEventListener('click', () => pick(row));
    element.addEventListener('keydown', (event) => {
      if (event.target !== element) return;
      const at = this.matching.indexOf(row);
      const targets: Record<string, number | undefined> = {
        Enter: at,
        ' ': at,
        ArrowUp: at - 1,
        ArrowDown: at + 1,
        PageUp: at - this.pageRows,
        PageDown: at + this.pageRows,
        Home: 0,
        End: Infinity,
      };
      const target = targets[event.key];
      if (target === undefined) return;
      event.preventDefault();
      pick(this.matching[Math.max(0, Math.min(target, this.matching.length - 1))]);
    });
    return element;
  }
}

export function table<Row>(options: TableOptions<Row>): HTMLElement {
  return new Table(options).element;
}

/** A column of one figure, which may be unknown. */
export function figureColumn<Row>(
  title: string,
  key: (row: Row) => number | null | undefined,
  format: (value: number) => string,
  more: { meaning?: string; whyNot?: (row: Row) => string | undefined } = {},
): Column<Row> {
  const cell = (row: Row): Child => known(key(row), format, more.whyNot?.(row));
  return { title, meaning: more.meaning, key, cell };
}

export function textColumn<Row>(
  title: string,
  key: (row: Row) => string | null | undefined,
): Column<Row> {
  return { title, kind: 'word', key, cell: key };
}

/** The column that takes the spare room. Its names stay distinct where they are cut. */
export function nameColumn<Row>(
  title: string,
  rows: Row[],
  nameOf: (row: Row) => string | null,
  fullNameOf?: (row: Row) => string,
): Column<Row> {
  const starts = partings(rows.map((row) => nameOf(row) ?? ''));
  const cell = (row: Row): Child => {
    const name = nameOf(row);
    return name && fittingName(name, starts.get(name), fullNameOf?.(row));
  };
  return { title, kind: 'name', key: (row) => nameOf(row)?.toLowerCase(), cell };
}
