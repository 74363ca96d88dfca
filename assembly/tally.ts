import { At } from "./arrays";

/**
 * Numbers the codes of the given rows by first appearance, into `entries`, and returns how many there are. Each gets
 * its first row, and three sums side by side: 1, w and w y. `entryOf` and `sums` start as zeros.
 */
export function tallyCodes(
  codes: At<u32>,
  rows: At<u32>,
  count: usize,
  y: At<f64>,
  w: At<f64>,
  entryOf: At<u32>,
  entries: At<u32>,
  firstRows: At<u32>,
  sums: At<f64>,
): u32 {
  let found: u32 = 0;
  for (let k: usize = 0; k < count; k++) {
    const code = codes[rows[k]];
    if (entryOf[code] === 0) {
      firstRows[found] = rows[k];
      entryOf[code] = ++found;
    }
    entries[k] = entryOf[code] - 1;
  }
  // A loop of its own, in which a store's address is known early and holds no load back.
  for (let k: usize = 0; k < count; k++) {
    const at = 3 * entries[k];
    const weight = w[k];
    const total = weight * y[k];
    sums[at] += 1;
    sums[at + 1] += weight;
    sums[at + 2] += total;
  }
  return found;
}
