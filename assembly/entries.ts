/** The table that a sweep works on. It has an entry for each slot, then one for each joint code. */

import { exponentiate } from "./exp";

/** An entry is one cache line, for two fits: a and b, which rows look up, then the two sums that they add to. */
export const ENTRY: usize = 64;
export const B = 16;
export const FIRST = 32;
export const SECOND = 48;

export function entryOf<Code>(table: usize, codes: usize, k: usize): usize {
  return table + (load<Code>(codes + k * sizeof<Code>()) as usize) * ENTRY;
}

export function combined(isProduct: bool, a: v128, b: v128): v128 {
  return isProduct ? f64x2.mul(a, b) : f64x2.add(a, b);
}

export function addToEntry(entry: usize, first: v128, second: v128): void {
  v128.store(entry, f64x2.add(first, v128.load(entry, FIRST)), FIRST);
  v128.store(entry, f64x2.add(second, v128.load(entry, SECOND)), SECOND);
}

export function pairAt(first: usize, second: usize): v128 {
  return v128.load_lane<u64>(second, v128.load_zero<u64>(first), 1);
}

function startEntry(entry: usize, a: v128, b: v128): void {
  v128.store(entry, a);
  v128.store(entry, b, B);
  v128.store(entry, f64x2.splat(0), FIRST);
  v128.store(entry, f64x2.splat(0), SECOND);
}

/** Starts the slots' entries from four vectors: each fit's β, then each one's t. a is e^(scale β) or, at 0, β. */
export function loadSlots(table: usize, size: usize, vectors: usize, scale: f64): void {
  const next = 8 * size;
  for (let entry = table, end = vectors + next; vectors < end; vectors += 8, entry += ENTRY)
    startEntry(entry, pairAt(vectors, vectors + next), pairAt(vectors + 2 * next, vectors + 3 * next));
  if (scale !== 0) exponentiate(table, ENTRY, size, scale, table, ENTRY);
}

/** Writes the slots' sums as four vectors: each fit's first, then each one's second. */
export function storeSlots(table: usize, size: usize, vectors: usize): void {
  const next = 8 * size;
  for (const end = vectors + next; vectors < end; vectors += 8, table += ENTRY) {
    store<f64>(vectors, load<f64>(table, FIRST));
    store<f64>(vectors + next, load<f64>(table, FIRST + 8));
    store<f64>(vectors + 2 * next, load<f64>(table, SECOND));
    store<f64>(vectors + 3 * next, load<f64>(table, SECOND + 8));
  }
}

/** Starts `count` codes' entries, from `entry` on. Each code has `width` member slots. */
export function loadCodes(
  table: usize,
  entry: usize,
  count: usize,
  members: usize,
  width: usize,
  isProduct: bool,
): void {
  for (const end = entry + count * ENTRY; entry < end; entry += ENTRY, members += 4 * width) {
    let a = v128.load(entryOf<u32>(table, members, 0));
    let b = v128.load(entryOf<u32>(table, members, 0), B);
    for (let k: usize = 1; k < width; k++) {
      const member = entryOf<u32>(table, members, k);
      a = combined(isProduct, a, v128.load(member));
      b = f64x2.add(b, v128.load(member, B));
    }
    startEntry(entry, a, b);
  }
}

/** Hands those codes' sums back to their members. */
export function storeCodes(table: usize, entry: usize, count: usize, members: usize, width: usize): void {
  for (const end = entry + count * ENTRY; entry < end; entry += ENTRY, members += 4 * width) {
    const first = v128.load(entry, FIRST);
    const second = v128.load(entry, SECOND);
    for (let k: usize = 0; k < width; k++) addToEntry(entryOf<u32>(table, members, k), first, second);
  }
}
