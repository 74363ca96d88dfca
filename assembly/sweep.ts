/**
 * One pass over packed rows, for two fits: it looks a row's codes up, and adds the row's terms to the same entries.
 * Rows come in runs that share a code, whose entry stays in registers. lib/operator/sweep.ts says what is added up.
 */

import { addToEntry, B, combined, ENTRY, entryOf, pairAt } from "./entries";
import { plusTimes } from "./simd";

let tableAt: usize = 0;
let runEntries: usize = 0;
let runEnds: usize = 0;
let runCount: usize = 0;
let rowCodes: usize = 0;
let codeBytes: usize = 0;
let codesARow: usize = 0;
let rowFolds: usize = 0;

export function describeRows(
  table: usize,
  firstRunEntry: usize,
  ends: usize,
  runs: usize,
  codes: usize,
  bytesACode: usize,
  width: usize,
  folds: usize,
): void {
  tableAt = table;
  runEntries = firstRunEntry;
  runEnds = ends;
  runCount = runs;
  rowCodes = codes;
  codeBytes = bytesACode;
  codesARow = width;
  rowFolds = folds;
}

/** The first three are constants in each inlined copy: a row has `unrolled` codes, or more if `isWider`. */
function sweepRows<Code>(
  isProduct: bool,
  unrolled: usize,
  isWider: bool,
  weight: usize,
  toTarget: usize,
  toOtherFit: usize,
  sums: usize,
): void {
  const table = tableAt;
  const width = isWider ? codesARow : unrolled;
  // Each fit's fold fills the eight bytes of its lane, so comparing bytes gives a mask.
  const laneFolds = v128.load(sums);
  let largest = f64x2.splat(0);
  let heldOut = largest;
  let heldOutUf = largest;
  let heldOutFf = largest;
  let trainingUu = largest;
  let codes = rowCodes;
  let fold = rowFolds;
  for (let run: usize = 0; run < runCount; run++) {
    const shared = runEntries + run * ENTRY;
    const sharedA = v128.load(shared);
    const sharedB = v128.load(shared, B);
    let firstOfRun = f64x2.splat(0);
    let secondOfRun = firstOfRun;
    for (const end = rowFolds + load<u32>(runEnds + 4 * run); fold < end; fold++, weight += 8) {
      const e0 = unrolled > 0 ? entryOf<Code>(table, codes, 0) : 0;
      const e1 = unrolled > 1 ? entryOf<Code>(table, codes, 1) : 0;
      const e2 = unrolled > 2 ? entryOf<Code>(table, codes, 2) : 0;
      let a = sharedA;
      let f = sharedB;
      if (unrolled > 0) a = combined(isProduct, a, v128.load(e0));
      if (unrolled > 0) f = f64x2.add(f, v128.load(e0, B));
      if (unrolled > 1) a = combined(isProduct, a, v128.load(e1));
      if (unrolled > 1) f = f64x2.add(f, v128.load(e1, B));
      if (unrolled > 2) a = combined(isProduct, a, v128.load(e2));
      if (unrolled > 2) f = f64x2.add(f, v128.load(e2, B));
      for (let k = unrolled; isWider && k < width; k++) {
        const entry = entryOf<Code>(table, codes, k);
        a = combined(isProduct, a, v128.load(entry));
        f = f64x2.add(f, v128.load(entry, B));
      }

      const isHeldOut = i8x16.eq(v128.load8_splat(fold), laneFolds);
      const v = pairAt(weight, weight + toOtherFit);
      let first = v;
      let second = v;
      if (isProduct) {
        const h = f64x2.mul(v, a);
        first = v128.andnot(h, isHeldOut);
        second = f64x2.mul(first, f);
        heldOut = f64x2.add(heldOut, v128.and(h, isHeldOut));
      } else {
        const u = f64x2.sub(pairAt(weight + toTarget, weight + toTarget + toOtherFit), a);
        const vu = f64x2.mul(v, u);
        const vf = f64x2.mul(v, f);
        const heldOutU = v128.and(u, isHeldOut);
        first = v128.andnot(vu, isHeldOut);
        second = v128.andnot(vf, isHeldOut);
        trainingUu = plusTimes(trainingUu, first, u);
        heldOut = plusTimes(heldOut, vu, heldOutU);
        heldOutUf = plusTimes(heldOutUf, vf, heldOutU);
        heldOutFf = plusTimes(heldOutFf, v128.and(vf, isHeldOut), f);
      }
      largest = f64x2.pmax(largest, f64x2.abs(f));

      firstOfRun = f64x2.add(firstOfRun, first);
      secondOfRun = f64x2.add(secondOfRun, second);
      if (unrolled > 0) addToEntry(e0, first, second);
      if (unrolled > 1) addToEntry(e1, first, second);
      if (unrolled > 2) addToEntry(e2, first, second);
      for (let k = unrolled; isWider && k < width; k++)
        addToEntry(entryOf<Code>(table, codes, k), first, second);
      codes += width * sizeof<Code>();
    }
    addToEntry(shared, firstOfRun, secondOfRun);
  }
  v128.store(sums, largest);
  v128.store(sums, heldOut, 16);
  v128.store(sums, heldOutUf, 32);
  v128.store(sums, heldOutFf, 48);
  v128.store(sums, trainingUu, 64);
}

function sweepAnyWidth(isProduct: bool, at: usize, toTarget: usize, toOther: usize, sums: usize): void {
  if (codesARow === 0) inline.always(sweepRows<u16>(isProduct, 0, false, at, toTarget, toOther, sums));
  else if (codeBytes === 4) inline.always(sweepRows<u32>(isProduct, 1, true, at, toTarget, toOther, sums));
  else if (codesARow === 1) inline.always(sweepRows<u16>(isProduct, 1, false, at, toTarget, toOther, sums));
  else if (codesARow === 2) inline.always(sweepRows<u16>(isProduct, 2, false, at, toTarget, toOther, sums));
  else if (codesARow === 3) inline.always(sweepRows<u16>(isProduct, 3, false, at, toTarget, toOther, sums));
  else inline.always(sweepRows<u16>(isProduct, 3, true, at, toTarget, toOther, sums));
}

/** The first fit's weights start at `weights`. `sums` holds the two fits' folds, and then their sums. */
export function sweepProducts(weights: usize, toTarget: usize, toOtherFit: usize, sums: usize): void {
  inline.always(sweepAnyWidth(true, weights, toTarget, toOtherFit, sums));
}

export function sweepSums(weights: usize, toTarget: usize, toOtherFit: usize, sums: usize): void {
  inline.always(sweepAnyWidth(false, weights, toTarget, toOtherFit, sums));
}
