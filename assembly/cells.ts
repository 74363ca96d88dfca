import { At } from "./arrays";
import { addInto, plusTimes, V } from "./simd";

/** A cell: the weight that each of six fits holds out, the weight of all rows, and its two slots. */
const CELL: usize = 64;
const TOTAL = 48;
const FIRST = 56;
const SECOND = 60;

/**
 * Writes one pair of factors' cells in that form. The first fit holds out `firstPart`, and each next one the part
 * after; no fit holds out the last part, or one below 0.
 */
export function layOutCells(
  keys: At<u32>,
  weights: At<f64>,
  count: i32,
  parts: i32,
  firstPart: i32,
  firstKey: u32,
  firstSlot: u32,
  secondSlot: u32,
  span: u32,
  cell: usize,
): void {
  for (let k = 0; k < count; k++, cell += CELL) {
    let total: f64 = 0;
    for (let part = 0; part < parts; part++) total += weights[k * parts + part];
    for (let lane = 0, part = firstPart; lane < 6; lane++, part++)
      store<f64>(cell + 8 * lane, part >= 0 && part < parts - 1 ? weights[k * parts + part] : 0);
    store<f64>(cell, total, TOTAL);
    store<u32>(cell, firstSlot + (keys[k] - firstKey) / span, FIRST);
    store<u32>(cell, secondSlot + ((keys[k] - firstKey) % span), SECOND);
  }
}

/**
 * Products with the cells above the diagonal of A'WA, for six fits. For each slot, `input` has t and then δ.
 * `output` gains the training rows' whole product with t, then the held-out rows' upper ones with t and with δ.
 */
export function multiplyCells(cells: usize, count: usize, input: usize, output: usize): void {
  for (const end = cells + count * CELL; cells < end; ) {
    const first = load<u32>(cells, FIRST);
    const own = input + first * 6 * V;
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let t0 = s0;
    let t1 = s0;
    let t2 = s0;
    let d0 = s0;
    let d1 = s0;
    let d2 = s0;
    // Cells that share their first slot come in runs.
    for (; cells < end && load<u32>(cells, FIRST) === first; cells += CELL) {
      const second = load<u32>(cells, SECOND);
      const other = input + second * 6 * V;
      const mirror = output + second * 9 * V;
      const total = v128.load64_splat(cells, TOTAL);
      let held = v128.load(cells);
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
    const at = output + first * 9 * V;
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
