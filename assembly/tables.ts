/** Look-ups by slot for twelve rows of D at once, whose six vectors stay in registers. */

import { V } from "./simd";

const ENTRY = 6 * V;

function gatherBy<Slot>(table: usize, slots: usize, width: usize, rows: usize, out: usize): void {
  for (const end = out + rows * ENTRY; out < end; out += ENTRY) {
    const start = table + (load<Slot>(slots) as usize) * ENTRY;
    const last = slots + width * sizeof<Slot>();
    let a = v128.load(start);
    let b = v128.load(start, 16);
    let c = v128.load(start, 32);
    let d = v128.load(start, 48);
    let e = v128.load(start, 64);
    let f = v128.load(start, 80);
    for (slots += sizeof<Slot>(); slots < last; slots += sizeof<Slot>()) {
      const at = table + (load<Slot>(slots) as usize) * ENTRY;
      a = f64x2.add(a, v128.load(at));
      b = f64x2.add(b, v128.load(at, 16));
      c = f64x2.add(c, v128.load(at, 32));
      d = f64x2.add(d, v128.load(at, 48));
      e = f64x2.add(e, v128.load(at, 64));
      f = f64x2.add(f, v128.load(at, 80));
    }
    v128.store(out, a);
    v128.store(out, b, 16);
    v128.store(out, c, 32);
    v128.store(out, d, 48);
    v128.store(out, e, 64);
    v128.store(out, f, 80);
  }
}

/** Each row of `out` becomes the sum of the table's entries at its slots, of which it has at least one. */
export function gather(
  table: usize,
  slots: usize,
  slotBytes: usize,
  width: usize,
  rows: usize,
  out: usize,
): void {
  if (slotBytes === 2) gatherBy<u16>(table, slots, width, rows, out);
  else gatherBy<u32>(table, slots, width, rows, out);
}
