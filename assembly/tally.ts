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
    const entry = entryOf[code] - 1;
    entries[k] = entry;
    sums[3 * entry] += 1;
    sums[3 * entry + 1] += w[k];
    sums[3 * entry + 2] += w[k] * y[k];
  }
  return found;
}
