import type { Vector } from "../vector.ts";
import { INTERCEPT } from "./factor.ts";

/** Rows as their slots: one for each factor, row after row. They stand for the matrix A. */
export interface SlotRows {
  rows: number;
  width: number;
  slots: Uint16Array | Uint32Array;
}

/** Adds A x to `out`, and returns it. */
export function addGathered({ rows, width, slots }: SlotRows, x: Vector, out: Vector): Vector {
  for (let i = 0, at = 0; i < rows; i++) {
    let total = x[INTERCEPT];
    for (const end = at + width; at < end; at++) total += x[slots[at]];
    out[i] += total;
  }
  return out;
}

/** A' v. */
export function sumBySlot({ rows, width, slots }: SlotRows, size: number, v: Vector): Vector {
  const sums = new Float64Array(size);
  for (let i = 0, at = 0; i < rows; i++) {
    sums[INTERCEPT] += v[i];
    for (const end = at + width; at < end; at++) sums[slots[at]] += v[i];
  }
  return sums;
}

/** The kind of array for slots below `size`. */
export const slotArray = (size: number): Uint16ArrayConstructor | Uint32ArrayConstructor =>
  size <= 1 << 16 ? Uint16Array : Uint32Array;

export function newSlots(size: number, length: number): SlotRows["slots"] {
  return new (slotArray(size))(length);
}
