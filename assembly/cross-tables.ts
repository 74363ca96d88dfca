/** The loops of lib/operator/cross-products.ts. Tables have an entry for each part of the rows. */

import { At } from "./arrays";

/** Adds each row's two values to its level's entries. */
export function addByLevel(
  levels: At<u32>,
  partOf: At<u8>,
  rows: usize,
  parts: u32,
  w: At<f64>,
  wu: At<f64>,
  mass: At<f64>,
  g: At<f64>,
): void {
  for (let i: usize = 0; i < rows; i++) {
    const at = levels[i] * parts + partOf[i];
    mass[at] += w[i];
    g[at] += wu[i];
  }
}

/** Flags the cells of two factors that rows fall in. */
export function flagCells(a: At<u32>, b: At<u32>, span: u32, rows: usize, placeOf: At<u32>): void {
  for (let i: usize = 0; i < rows; i++) placeOf[a[i] * span + b[i]] = 1;
}

/** Turns the flags into places in the list of keys, which has `count` already. Returns its new length. */
export function listCells(placeOf: At<u32>, cells: u32, firstKey: u32, keys: At<u32>, count: u32): u32 {
  for (let cell: u32 = 0; cell < cells; cell++) {
    keys[count] = firstKey + cell;
    const isUsed = placeOf[cell];
    placeOf[cell] = count;
    count += isUsed;
  }
  return count;
}

export function weighCells(
  a: At<u32>,
  b: At<u32>,
  span: u32,
  partOf: At<u8>,
  rows: usize,
  parts: u32,
  w: At<f64>,
  placeOf: At<u32>,
  weights: At<f64>,
): void {
  for (let i: usize = 0; i < rows; i++) weights[placeOf[a[i] * span + b[i]] * parts + partOf[i]] += w[i];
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
