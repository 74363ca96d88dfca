/** One stage's view of the training rows: what it fits, on which slots, and on top of what. */

import { type Factor, INTERCEPT, slotOffsets } from "../metric/factor.ts";
import { bandCount, bandsOf, cellCount, type Pair } from "../metric/pairs.ts";
import { addGathered, newSlots, type SlotRows } from "../metric/slot-rows.ts";
import { type Outcomes, responseOf } from "../table/observations.ts";
import { range, type Vector } from "../vector.ts";
import type { RowBlock } from "./block.ts";

/** Rows as they were read. */
export interface TrainingBlock extends SlotRows, Outcomes {
  folds: Uint8Array;
}

/** `outcome` is what the model predicts; the others are the parts that it is fitted in. */
export type Target = "outcome" | "modelled" | "severity";

/** A pair, with what it takes to find a row's cell. */
export interface PairIndex {
  size: number;
  /** For each axis: its factor's column and first slot, and how far each of its slots moves the cell. */
  axes: { column: number; firstSlot: number; steps: Uint32Array }[];
}

/** A table over the factors' slots or over a pair's cells: one for each fit, or one for all. */
export interface Term {
  pair?: PairIndex;
  betas: Vector[];
}

export interface View {
  target: Target;
  /** Which of several responses; the first by default. */
  response?: number;
  /** Already fitted, and so offsets. */
  terms: Term[];
  /** Fit this pair's cells rather than the factors' slots. */
  pair?: PairIndex;
  /** Fit the intercept alone. */
  flat?: boolean;
}

export function indexPair(pair: Pair, factors: Factor[]): PairIndex {
  const offsets = slotOffsets(factors);
  const strides = [bandCount(pair.axes[1]), 1];
  const axes = pair.axes.map((axis, a) => ({
    column: axis.factor,
    firstSlot: offsets[axis.factor],
    steps: bandsOf(axis, factors[axis.factor]).map((band) => band * strides[a]),
  }));
  return { size: 1 + cellCount(pair), axes };
}

export function cellsOf({ rows, width, slots }: SlotRows, { size, axes }: PairIndex): SlotRows {
  const cells = newSlots(size, rows).fill(INTERCEPT + 1);
  for (const { column, firstSlot, steps } of axes) {
    for (let i = 0; i < rows; i++) cells[i] += steps[slots[i * width + column] - firstSlot];
  }
  return { rows, width: 1, slots: cells };
}

function offsetsOf(block: SlotRows, given: Vector | undefined, terms: Term[]): Vector[] {
  const count = Math.max(given ? 1 : 0, ...terms.map(({ betas }) => betas.length));
  if (terms.length === 0) return given ? [given] : [];
  const offsets = range(count).map(() => given?.slice() ?? new Float64Array(block.rows));
  for (const { pair, betas } of terms) {
    const slots = pair ? cellsOf(block, pair) : block;
    for (const [c, offset] of offsets.entries()) addGathered(slots, betas[c] ?? betas[0], offset);
  }
  return offsets;
}

export function viewOf(block: TrainingBlock, { target, terms, pair, flat, response = 0 }: View): RowBlock {
  const y = responseOf(block, response);
  const { w, modelled = y, severity = y, severityWeight = w, folds } = block;
  const { rows, width, slots } = flat
    ? { rows: block.rows, width: 0, slots: new Uint16Array() }
    : pair
      ? cellsOf(block, pair)
      : block;
  const fitted = {
    outcome: { y, w },
    modelled: { y: modelled, w },
    severity: { y: severity, w: severityWeight },
  }[target];
  // The user's offset belongs to the frequency, and must not count twice.
  return {
    rows,
    width,
    slots,
    ...fitted,
    folds,
    offsets: offsetsOf(block, target === "severity" ? undefined : block.offset, terms),
  };
}
