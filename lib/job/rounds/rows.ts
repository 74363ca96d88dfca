/** The rounds that write blocks of rows, and the pass over them. */

import { type Factor, slotOffsets } from "../../metric/factor.ts";
import { locator } from "../../metric/locate.ts";
import { newSlots } from "../../metric/slot-rows.ts";
import type { RowBlock } from "../../operator/block.ts";
import { addCells, type CrossProducts, crossProductsOf } from "../../operator/cross-products.ts";
import { lookUpsOf, type PackedSize } from "../../operator/packed-rows.ts";
import { type Answer, type PassName, type PassRequest, passOver } from "../../operator/passes.ts";
import { STEPS, type StepName, type Terms, termsOf } from "../../operator/slopes.ts";
import { type TrainingBlock, type View, viewOf } from "../../operator/view.ts";
import { foldOf } from "../../solver/folds.ts";
import { encode as encodeFrame } from "../../store/codec.ts";
import { addSums } from "../../sums.ts";
import type { Outcomes } from "../../table/observations.ts";
import { BY_NUMBER } from "../../table/validation.ts";
import { lastAtMost, sum } from "../../vector.ts";
import { type Blocking, type RoundKind, rowsOfBlock } from "./round.ts";
import { PIECE_FOLDER, type Piece } from "./survey.ts";

export const ROWS_FOLDER = "rows/";

export interface EncodeRequest extends Blocking {
  factors: Factor[];
  /** The number of the first row of each piece. */
  pieceStarts: number[];
  folds: number;
  seed: number;
}

/** A task a block: gathers its rows from the pieces that hold them, and gives each its slots and its fold. */
export const encode: RoundKind<EncodeRequest, null> = {
  async work(request, task, site) {
    const { factors, pieceStarts } = request;
    const { first, count } = rowsOfBlock(request, task);
    const [width, offsets, locators] = [factors.length, slotOffsets(factors), factors.map(locator)];
    const slots = newSlots(offsets[width], count * width);
    const folds = new Uint8Array(count).fill(BY_NUMBER);
    const outcomes: Outcomes = { y: new Float64Array(count), w: new Float64Array(count) };

    for (let filled = 0; filled < count; ) {
      const index = lastAtMost(pieceStarts, first + filled);
      const piece = await site.scratch.load<Piece>(PIECE_FOLDER + index);
      const from = first + filled - pieceStarts[index];
      const to = Math.min(piece.outcomes.y.length, from + count - filled);
      for (const [name, values] of Object.entries(piece.outcomes)) {
        outcomes[name as keyof Outcomes] ??= new Float64Array(count);
        outcomes[name as keyof Outcomes]?.set(values.subarray(from, to), filled);
      }
      if (piece.folds) folds.set(piece.folds.subarray(from, to), filled);
      for (const [h, factor] of factors.entries()) {
        const [{ labels, values, codes }] = piece.columns.filter(({ name }) => name === factor.name);
        const slotOf = Uint32Array.from(labels, (label, code) => {
          const location = locators[h](label, values[code]);
          if (!location || !Number.isInteger(location.position))
            throw new Error("A training value has no level.");
          return offsets[h] + location.position;
        });
        fillColumn(slots, filled * width + h, width, new Uint32Array(codes.subarray(from, to)), slotOf);
      }
      filled += to - from;
    }
    fillFolds(folds, first, request.seed, request.folds);
    await site.scratch.save(ROWS_FOLDER + task, {
      rows: count,
      width,
      slots,
      folds,
      ...outcomes,
    } satisfies TrainingBlock);
    return null;
  },
  add: () => null,
};

function fillFolds(folds: Uint8Array, firstRow: number, seed: number, count: number): void {
  for (let i = 0; i < folds.length; i++)
    if (folds[i] === BY_NUMBER) folds[i] = foldOf(firstRow + i, seed, count);
}

function fillColumn(
  slots: RowBlock["slots"],
  start: number,
  stride: number,
  codes: Uint32Array,
  slotOf: Uint32Array,
): void {
  for (let i = 0, at = start; i < codes.length; i++, at += stride) slots[at] = slotOf[codes[i]];
}

/** Over the training blocks, through a view. */
export const pass: RoundKind<PassRequest & { view: View }, Answer<PassName>> = {
  work: async (request, task, { scratch }) =>
    passOver(viewOf(await scratch.loadCached(ROWS_FOLDER + task), request.view), request),
  add: addSums,
};

export interface PackRequest extends Pick<PassRequest, "size" | "likelihood"> {
  view: View;
  fits: number;
  folder: string;
}

/** Writes a view's blocks in the form that makes a stage's steps quick, and answers with their size. */
export const pack: RoundKind<PackRequest, PackedSize> = {
  async work({ view, fits, folder, size, likelihood }, task, { scratch }) {
    const block = viewOf(await scratch.loadCached<TrainingBlock>(ROWS_FOLDER + task), view);
    const terms = termsOf(block, likelihood, fits, size);
    const frame = encodeFrame(terms);
    await scratch.saveFrame(folder + task, frame);
    return { bytes: frame.length, lookUps: sum(terms.map(lookUpsOf)) };
  },
  add: addSums,
};

/** A step's pass, over packed blocks. */
export const step: RoundKind<PassRequest<StepName> & { folder: string }, Answer<StepName>> = {
  work: async ({ name, size, question, likelihood, folder }, task, { scratch }) =>
    STEPS[name](await scratch.loadCached<Terms>(folder + task), size, question, likelihood),
  add: addSums,
};

export const crossProducts: RoundKind<{ offsets: number[]; folds: number; mean: number }, CrossProducts> = {
  async work({ offsets, folds, mean }, task, { scratch }) {
    return crossProductsOf(
      viewOf(await scratch.load(ROWS_FOLDER + task), { target: "modelled", terms: [] }),
      offsets,
      folds,
      mean,
    );
  },
  add: (total, next) => ({ cells: addCells(total.cells, next.cells), sums: addSums(total.sums, next.sums) }),
};
