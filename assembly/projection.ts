import { plusTimes, V } from "./simd";

function dot(a: usize, b: usize, length: usize): f64 {
  const end = length * 8;
  let even = f64x2.splat(0);
  let odd = even;
  let at: usize = 0;
  for (; at + 2 * V <= end; at += 2 * V) {
    even = plusTimes(even, v128.load(a + at), v128.load(b + at));
    odd = plusTimes(odd, v128.load(a + at, 16), v128.load(b + at, 16));
  }
  const sums = f64x2.add(even, odd);
  let total = f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1);
  for (; at < end; at += 8) total += load<f64>(a + at) * load<f64>(b + at);
  return total;
}

/** t -= earlier × (s·t) / norm. Arrays have room to the end of their cache line, so an odd length does no harm. */
export function projectOut(
  t: usize,
  earlier: usize,
  length: usize,
  s: usize,
  sLength: usize,
  norm: f64,
): void {
  const along = f64x2.splat(-dot(s, t, sLength) / norm);
  for (let at: usize = 0; at < length * 8; at += 2 * V) {
    v128.store(t + at, plusTimes(v128.load(t + at), along, v128.load(earlier + at)));
    v128.store(t + at, plusTimes(v128.load(t + at, 16), along, v128.load(earlier + at, 16)), 16);
  }
}
