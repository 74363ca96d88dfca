/** Products of a matrix's rows with vectors. */

import { addInto, plusTimes, V } from "./simd";

function totals(a: v128, b: v128): v128 {
  return f64x2.add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}

/** `both` is a constant in each inlined copy. Many sums at once do not wait for each other, and share their loads. */
function dotRows(both: bool, rows: usize, stride: usize, vector: usize, bytes: usize, out: usize): void {
  let a = f64x2.splat(0);
  let b = a;
  let c = a;
  let d = a;
  let e = a;
  let f = a;
  let g = a;
  let h = a;
  for (const end = vector + bytes; vector < end; vector += V, rows += V) {
    const u = v128.load(vector);
    const v = both ? v128.load(vector + bytes) : u;
    let entries = v128.load(rows);
    a = plusTimes(a, u, entries);
    if (both) e = plusTimes(e, v, entries);
    entries = v128.load(rows + stride);
    b = plusTimes(b, u, entries);
    if (both) f = plusTimes(f, v, entries);
    entries = v128.load(rows + 2 * stride);
    c = plusTimes(c, u, entries);
    if (both) g = plusTimes(g, v, entries);
    entries = v128.load(rows + 3 * stride);
    d = plusTimes(d, u, entries);
    if (both) h = plusTimes(h, v, entries);
  }
  v128.store(out, totals(a, b));
  v128.store(out, totals(c, d), 16);
  if (both) v128.store(out, totals(e, f), 32);
  if (both) v128.store(out, totals(g, h), 48);
}

/**
 * Writes the dot products of four rows of `n` numbers with each of `count` vectors, four to a vector. If n is odd, a
 * vector has a 0 after it, and a row must have a finite number after it.
 */
export function dotFourRows(rows: usize, n: usize, vectors: usize, count: usize, out: usize): void {
  const bytes = 8 * (n + (n & 1));
  for (; count > 1; count -= 2, vectors += 2 * bytes, out += 64)
    inline.always(dotRows(true, rows, 8 * n, vectors, bytes, out));
  if (count > 0) inline.always(dotRows(false, rows, 8 * n, vectors, bytes, out));
}

/** A tile has twelve rows' entries for each of `columns` columns. Adds their products with a vector to `out`. */
export function addTileProduct(tile: usize, columns: usize, vector: usize, out: usize): void {
  let a = f64x2.splat(0);
  let b = a;
  let c = a;
  let d = a;
  let e = a;
  let f = a;
  for (const end = vector + 8 * columns; vector < end; vector += 8, tile += 6 * V) {
    const v = v128.load64_splat(vector);
    a = plusTimes(a, v, v128.load(tile));
    b = plusTimes(b, v, v128.load(tile, 16));
    c = plusTimes(c, v, v128.load(tile, 32));
    d = plusTimes(d, v, v128.load(tile, 48));
    e = plusTimes(e, v, v128.load(tile, 64));
    f = plusTimes(f, v, v128.load(tile, 80));
  }
  addInto(out, a);
  addInto(out + V, b);
  addInto(out + 2 * V, c);
  addInto(out + 3 * V, d);
  addInto(out + 4 * V, e);
  addInto(out + 5 * V, f);
}

/** Divides `count` vectors by as many others, in place; 0 stays 0, whatever it is divided by. */
export function divide(at: usize, by: usize, count: usize): void {
  for (const end = at + count * V; at < end; at += V, by += V) {
    const value = v128.load(at);
    v128.store(at, v128.and(f64x2.div(value, v128.load(by)), f64x2.gt(value, f64x2.splat(0))));
  }
}
