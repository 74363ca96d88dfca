/** The loops of lib/operator/joint.ts and packed-rows.ts. Slots and codes take two bytes or four. */

import { At } from "./arrays";
import { slotAt } from "./slots";

/** Writes a column of slots as levels, counted from its lowest. `extent` gets that slot, and the highest. */
export function levelsOf(
  slots: usize,
  bytes: usize,
  width: usize,
  rows: usize,
  levels: At<u32>,
  extent: At<u32>,
): void {
  let low = u32.MAX_VALUE;
  let high: u32 = 0;
  for (let i: usize = 0; i < rows; i++, slots += width * bytes) {
    const slot = slotAt(slots, bytes);
    levels[i] = slot;
    low = min(low, slot);
    high = max(high, slot);
  }
  for (let i: usize = 0; i < rows; i++) levels[i] -= low;
  extent[0] = low;
  extent[1] = high;
}

/**
 * Numbers the combinations of an old code and a level, into `ids`, with a row that has each in `examples`. `seen`
 * starts as zeros. Returns how many there are, or -1 past `most`.
 */
export function numberCombinations(
  old: At<u32>,
  levels: At<u32>,
  span: u32,
  rows: u32,
  seen: At<u32>,
  ids: At<u32>,
  examples: At<u32>,
  most: i32,
): i32 {
  let count = 0;
  for (let i: u32 = 0; i < rows; i++) {
    const key = old[i] * span + levels[i];
    if (seen[key] === 0) {
      if (count === most) return -1;
      examples[count] = i;
      seen[key] = ++count;
    }
    ids[i] = seen[key] - 1;
  }
  return count;
}

/** Writes `first` + the value in each of the given rows, as a column of `width`. */
export function pickColumn(
  values: At<u32>,
  rows: At<u32>,
  count: usize,
  first: u32,
  out: usize,
  bytes: usize,
  width: usize,
): void {
  for (let i: usize = 0; i < count; i++, out += width * bytes) {
    if (bytes === 2) store<u16>(out, first + values[rows[i]]);
    else store<u32>(out, first + values[rows[i]]);
  }
}

/** One stable pass of a radix sort. `next` starts as `bound` + 1 zeros. */
export function sortByKey(
  order: At<u32>,
  keys: At<u32>,
  rows: usize,
  next: At<u32>,
  bound: usize,
  sorted: At<u32>,
): void {
  for (let i: usize = 0; i < rows; i++) next[keys[i] + 1] += 1;
  for (let key: usize = 0; key < bound; key++) next[key + 1] += next[key];
  for (let i: usize = 0; i < rows; i++) {
    const key = keys[order[i]];
    sorted[next[key]] = order[i];
    next[key] += 1;
  }
}

/** Marks the places in `order` where the key changes. */
export function markChanges(order: At<u32>, keys: At<u32>, rows: usize, isNew: At<u8>): void {
  let before = u32.MAX_VALUE;
  for (let i: usize = 0; i < rows; i++) {
    const key = keys[order[i]];
    isNew[i] |= u8(key !== before);
    before = key;
  }
}

/** Lists the marked rows with their folds, notes where each run of them ends, and returns their number. */
export function keepNew(
  order: At<u32>,
  isNew: At<u8>,
  rows: usize,
  runs: At<u32>,
  folds: At<u32>,
  kept: At<u32>,
  keptFolds: At<u8>,
  runEnds: At<u32>,
): u32 {
  let count: u32 = 0;
  for (let i: usize = 0; i < rows; i++) {
    count += isNew[i];
    kept[count - 1] = order[i];
    keptFolds[count - 1] = folds[order[i]] as u8;
    runEnds[runs[order[i]]] = count;
  }
  return count;
}

/** Adds up the weights from each marked row to the next. `totals` starts as zeros. */
export function mergeWeights(
  order: At<u32>,
  isNew: At<u8>,
  rows: usize,
  weights: At<f64>,
  totals: At<f64>,
): void {
  for (let i: usize = 0, at: usize = -1; i < rows; i++) {
    at += isNew[i];
    totals[at] += weights[order[i]];
  }
}

/** The same rows' weighted mean targets, and by fold the squares about them. Both start as zeros. */
export function mergeTargets(
  order: At<u32>,
  isNew: At<u8>,
  rows: usize,
  weights: At<f64>,
  targets: At<f64>,
  folds: At<u8>,
  means: At<f64>,
  spread: At<f64>,
): void {
  let total: f64 = 0;
  for (let i: usize = 0, at: usize = -1; i < rows; i++) {
    at += isNew[i];
    const before = isNew[i] ? 0 : total;
    total = before + weights[order[i]];
    // A running mean is exact for a row alone, and for rows that agree.
    const gap = targets[order[i]] - means[at];
    const share = before === 0 ? 1 : weights[order[i]] / total;
    means[at] += share * gap;
    if (before > 0) spread[folds[at]] += before * share * gap * gap;
  }
}
