// The types of `diff --format json`.

import type { Change, Row } from './generated/diff';

export type * from './generated/diff';

export type Quantity = { [Key in keyof Row]: Row[Key] extends Change ? Key : never }[keyof Row];
