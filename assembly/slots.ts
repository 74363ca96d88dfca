/** The loops of lib/metric/slot-rows.ts and lib/operator/view.ts. A slot takes two bytes or four. */

import { At } from "./arrays";

function gatherRows<Slot>(slots: At<Slot>, width: usize, rows: usize, x: At<f64>, out: At<f64>): void {
  for (let i: usize = 0, at: usize = 0; i < rows; i++) {
    let total = x[0];
    let k: usize = 0;
    for (; k + 1 < width; k += 2) total += x[slots[at + k]] + x[slots[at + k + 1]];
    if (k < width) total += x[slots[at + k]];
    out[i] += total;
    at += width;
  }
}

/** Adds to each row the intercept's entry of x, and those at the row's slots. */
export function addGathered(
  slots: usize,
  bytes: usize,
  width: usize,
  rows: usize,
  x: At<f64>,
  out: At<f64>,
): void {
  if (bytes === 2) gatherRows<u16>(changetype<At<u16>>(slots), width, rows, x, out);
  else gatherRows<u32>(changetype<At<u32>>(slots), width, rows, x, out);
}

export function slotAt(at: usize, bytes: usize): u32 {
  return bytes === 2 ? (load<u16>(at) as u32) : load<u32>(at);
}

/** Adds each row's value to the intercept's sum, and to those of the row's slots. */
export function sumBySlot(
  slots: usize,
  bytes: usize,
  width: usize,
  rows: usize,
  v: At<f64>,
  sums: At<f64>,
): void {
  let total: f64 = 0;
  for (let i: usize = 0; i < rows; i++) {
    const value = v[i];
    total += value;
    for (let k: usize = 0; k < width; k++, slots += bytes) sums[slotAt(slots, bytes)] += value;
  }
  sums[0] += total;
}

/** Moves each row's cell by the step of its slot in one column. */
export function addSteps(
  slots: usize,
  bytes: usize,
  width: usize,
  rows: usize,
  firstSlot: u32,
  steps: At<u32>,
  cells: At<u32>,
): void {
  for (let i: usize = 0; i < rows; i++, slots += width * bytes)
    cells[i] += steps[slotAt(slots, bytes) - firstSlot];
}
