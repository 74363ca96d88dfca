/** Products with the cells of A'WA, for the full fit and five folds. Their time goes in reading the cells. */

import { At } from "./arrays";
import { addInto, plusTimes, V } from "./simd";

/** A cell is the weight of all rows, and then the weight that each fold holds out. */
const FOLDS = 5;
const CELL: usize = 3 * V;

/**
 * Writes one table's cells in that form, with their second slots, and notes where each first slot's run of them
 * ends. The folds hold out the parts from `firstPart` on, but none holds out the last.
 */
export function layOutCells(
  keys: At<u32>,
  weights: At<f64>,
  count: i32,
  parts: i32,
  firstPart: i32,
  firstKey: u32,
  span: u32,
  secondSlot: u32,
  cells: At<f64>,
  seconds: At<u16>,
  runEnds: At<u32>,
): void {
  for (let k = 0; k < count; k++) {
    let total: f64 = 0;
    for (let part = 0; part < parts; part++) total += weights[k * parts + part];
    cells[k * (1 + FOLDS)] = total;
    for (let fold = 0, part = firstPart; fold < FOLDS; fold++, part++)
      cells[k * (1 + FOLDS) + 1 + fold] = part < parts - 1 ? weights[k * parts + part] : 0;
    seconds[k] = (secondSlot + ((keys[k] - firstKey) % span)) as u16;
    runEnds[(keys[k] - firstKey) / span] = k + 1;
  }
}

/**
 * For each slot, `input` has six fits' t and then their δ. `output` gains the training rows' product with t on both
 * sides of the diagonal, then the held-out rows' upper ones with t and with δ.
 */
export function multiplyCells(
  cells: usize,
  seconds: usize,
  runEnds: At<u32>,
  runs: usize,
  firstSlot: usize,
  input: usize,
  output: usize,
): void {
  for (let run: usize = 0, second = seconds; run < runs; run++) {
    const own = input + (firstSlot + run) * 6 * V;
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let t0 = s0;
    let t1 = s0;
    let t2 = s0;
    let d0 = s0;
    let d1 = s0;
    let d2 = s0;
    for (const end = seconds + 2 * runEnds[run]; second < end; second += 2, cells += CELL) {
      const other = input + (load<u16>(second) as usize) * 6 * V;
      const mirror = output + (load<u16>(second) as usize) * 9 * V;
      const total = v128.load64_splat(cells);
      // The full fit holds nothing out.
      let held = v128.load_lane<u64>(cells, f64x2.splat(0), 1, 8);
      s0 = plusTimes(s0, f64x2.sub(total, held), v128.load(other));
      t0 = plusTimes(t0, held, v128.load(other));
      d0 = plusTimes(d0, held, v128.load(other, 48));
      addInto(mirror, f64x2.mul(f64x2.sub(total, held), v128.load(own)));
      held = v128.load(cells, 16);
      s1 = plusTimes(s1, f64x2.sub(total, held), v128.load(other, 16));
      t1 = plusTimes(t1, held, v128.load(other, 16));
      d1 = plusTimes(d1, held, v128.load(other, 64));
      addInto(mirror + V, f64x2.mul(f64x2.sub(total, held), v128.load(own, 16)));
      held = v128.load(cells, 32);
      s2 = plusTimes(s2, f64x2.sub(total, held), v128.load(other, 32));
      t2 = plusTimes(t2, held, v128.load(other, 32));
      d2 = plusTimes(d2, held, v128.load(other, 80));
      addInto(mirror + 2 * V, f64x2.mul(f64x2.sub(total, held), v128.load(own, 32)));
    }
    const at = output + (firstSlot + run) * 9 * V;
    addInto(at, s0);
    addInto(at + V, s1);
    addInto(at + 2 * V, s2);
    addInto(at + 3 * V, t0);
    addInto(at + 4 * V, t1);
    addInto(at + 5 * V, t2);
    addInto(at + 6 * V, d0);
    addInto(at + 7 * V, d1);
    addInto(at + 8 * V, d2);
  }
}
