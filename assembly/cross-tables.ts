/** The loops of lib/operator/cross-products.ts. Tables have an entry for each part of the rows. */

import { At } from "./arrays";

/** Finds each row's cell in a table of two factors, and flags it. */
export function flagCells(
  a: At<u32>,
  b: At<u32>,
  span: u32,
  rows: usize,
  cells: At<u32>,
  placeOf: At<u32>,
): void {
  for (let i: usize = 0; i < rows; i++) {
    const cell = a[i] * span + b[i];
    cells[i] = cell;
    placeOf[cell] = 1;
  }
}

/** Adds each row's weight to its part of its cell, whose place in `totals` is `placeOf[cell]`. */
export function addByCell(
  cells: At<u32>,
  placeOf: At<u32>,
  partOf: At<u8>,
  rows: usize,
  w: At<f64>,
  totals: At<f64>,
): void {
  let i: usize = 0;
  // A processor holds loads back behind a store whose address is late, so four addresses are found first.
  for (; i + 3 < rows; i += 4) {
    const a = placeOf[cells[i]] + partOf[i];
    const b = placeOf[cells[i + 1]] + partOf[i + 1];
    const c = placeOf[cells[i + 2]] + partOf[i + 2];
    const d = placeOf[cells[i + 3]] + partOf[i + 3];
    totals[a] += w[i];
    totals[b] += w[i + 1];
    totals[c] += w[i + 2];
    totals[d] += w[i + 3];
  }
  for (; i < rows; i++) totals[placeOf[cells[i]] + partOf[i]] += w[i];
}

/** Lists the flagged cells after the `count` keys so far, gives each its place, and returns the new count. */
export function listCells(
  placeOf: At<u32>,
  cells: u32,
  parts: u32,
  firstKey: u32,
  keys: At<u32>,
  count: u32,
): u32 {
  for (let cell: u32 = 0; cell < cells; cell++) {
    const isUsed = placeOf[cell];
    keys[count] = firstKey + cell;
    placeOf[cell] = count * parts;
    count += isUsed;
  }
  return count;
}

/** Merges two ascending lists of cells, each ending in the largest key. Returns the number of cells. */
export function mergeCells(
  aKeys: At<u32>,
  aWeights: At<f64>,
  bKeys: At<u32>,
  bWeights: At<f64>,
  parts: usize,
  keys: At<u32>,
  weights: At<f64>,
): usize {
  let count: usize = 0;
  for (let i: usize = 0, j: usize = 0; min(aKeys[i], bKeys[j]) < u32.MAX_VALUE; count++) {
    const inA = aKeys[i] <= bKeys[j];
    const inB = bKeys[j] <= aKeys[i];
    keys[count] = min(aKeys[i], bKeys[j]);
    for (let part: usize = 0; part < parts; part++)
      weights[count * parts + part] =
        (inA ? aWeights[i * parts + part] : 0) + (inB ? bWeights[j * parts + part] : 0);
    i += usize(inA);
    j += usize(inB);
  }
  return count;
}
