/** Answers the passes of least squares from the cross-products alone. */

import { INTERCEPT } from "../metric/factor.ts";
import { columnsFor } from "../solver/folds.ts";
import type { Curvature, Slope, Trial } from "../solver/operator.ts";
import { addScaled, dot, lastAtMost, plusScaled, range, sum, type Vector } from "../vector.ts";
import { extract, interleave, Workspace } from "../wasm.ts";
import { columnIndex } from "./block.ts";
import { type Cells, type CrossProducts, pairTables } from "./cross-products.ts";

/** Three pairs of fits are as many as the registers hold. */
const FITS_AT_ONCE = 6;
/** In numbers: a cell as assembly/cells.ts takes it, and what it reads and writes for a slot. */
const [CELL, INPUT, OUTPUT] = [8, 2 * FITS_AT_ONCE, 3 * FITS_AT_ONCE];

type Moved = { fold: number; t: Vector; delta: Vector };

/** Multiplies for six columns, from `firstColumn` on. It keeps the cells in a workspace of its own. */
function multiplier(
  { keys, weights }: Cells,
  offsets: number[],
  parts: number,
  firstColumn: number,
): (trials: Moved[]) => Vector[][] {
  const [space, size] = [new Workspace(), offsets[offsets.length - 1]];
  const { layOutCells, multiplyCells } = space.loops;
  const cells = space.take(Float64Array, CELL * keys.length);
  const [input, output] = [space.zeros(Float64Array, INPUT * size), space.take(Float64Array, OUTPUT * size)];
  for (const { a, b, firstKey, cells: count } of pairTables(offsets)) {
    const [from, to] = [firstKey, firstKey + count].map((key) => lastAtMost(keys, key - 1) + 1);
    space.briefly(() => {
      const own = [
        space.copy(keys.subarray(from, to)),
        space.copy(weights.subarray(from * parts, to * parts)),
      ];
      const firstPart = firstColumn - columnIndex(0);
      layOutCells(
        ...own,
        to - from,
        parts,
        firstPart,
        firstKey,
        a.firstSlot,
        b.firstSlot,
        b.span,
        cells.subarray(CELL * from),
      );
    });
  }
  return (trials) => {
    const lanes = trials.map(({ fold }) => columnIndex(fold) - firstColumn);
    for (const [c, { t, delta }] of trials.entries()) {
      interleave(t, input, lanes[c], INPUT);
      interleave(delta, input, FITS_AT_ONCE + lanes[c], INPUT);
    }
    multiplyCells(cells, keys.length, input, output.fill(0));
    return lanes.map((lane) =>
      range(3).map((v) => extract(output, v * FITS_AT_ONCE + lane, OUTPUT, new Float64Array(size))),
    );
  };
}

/**
 * Adds U x to `into`, for the part of A'WA's upper triangle U that the slots' masses give: the intercept's row, and
 * half of the diagonal. A slot shares rows with no other of its factor.
 */
function addUpper(into: Vector, mass: Vector, x: Vector): Vector {
  into[INTERCEPT] += dot(mass, x) - mass[INTERCEPT] * x[INTERCEPT];
  for (let l = 0; l < into.length; l++) into[l] += 0.5 * mass[l] * x[l];
  return into;
}

/** The same for the whole matrix, U + U'. */
function addWhole(into: Vector, mass: Vector, x: Vector): Vector {
  const intercept = into[INTERCEPT] + dot(mass, x);
  for (let l = 0; l < into.length; l++) into[l] += mass[l] * (x[l] + x[INTERCEPT]);
  into[INTERCEPT] = intercept;
  return into;
}

/** The sums were taken about `mean`, so that none is large beside its differences. */
export function fromCrossProducts(
  { cells, sums }: CrossProducts,
  offsets: number[],
  folds: number,
  mean: number,
): { slopesAtMean: Slope[]; curvature(trials: Trial[]): Curvature[] } {
  const parts = folds + 1;
  const size = sums.mass.length / parts;
  const [masses, gs] = [sums.mass, sums.g].map((byPart) =>
    range(parts).map((part) => extract(byPart, part, parts, new Float64Array(size))),
  );
  const [mass, g] = [masses, gs].map((vectors) =>
    vectors.reduce<Vector>((total, vector) => addScaled(total, 1, vector), new Float64Array(size)),
  );
  const none = new Float64Array(size);
  const heldOut = columnsFor(folds).map(({ fold }) => ({
    mass: masses[fold] ?? none,
    g: gs[fold] ?? none,
    loss: sums.squares[fold] ?? 0,
  }));
  const slopesAtMean = heldOut.map((held) => {
    return {
      g: plusScaled(g, -1, held.g),
      mass: plusScaled(mass, -1, held.mass),
      s: none,
      loss: sum(sums.squares) - held.loss,
      heldOutLoss: held.loss,
      largest: 0,
    };
  });
  const multipliers = range(Math.ceil(parts / FITS_AT_ONCE)).map((group) =>
    multiplier(cells, offsets, parts, group * FITS_AT_ONCE),
  );

  function curvature(trials: Trial[]): Curvature[] {
    const moved = trials.map(({ fold, beta, t = none }) => ({
      fold,
      t,
      delta: beta.slice().fill(beta[INTERCEPT] - mean, INTERCEPT, INTERCEPT + 1),
    }));
    const products = multipliers.flatMap((multiply, group) =>
      multiply(moved.filter(({ fold }) => Math.floor(columnIndex(fold) / FITS_AT_ONCE) === group)),
    );
    return moved.map(({ fold, t, delta }, c) => {
      const [held, [s, upperT, upperDelta]] = [heldOut[columnIndex(fold)], products[c]];
      // With U the cells above the diagonal and half of the diagonal, x'(A'WA)y = x'Uy + y'Ux.
      const [Ut, Udelta] = [addUpper(upperT, held.mass, t), addUpper(upperDelta, held.mass, delta)];
      return {
        s: addWhole(s, slopesAtMean[columnIndex(fold)].mass, t),
        heldOut: {
          uu: held.loss - 2 * dot(delta, held.g) + 2 * dot(delta, Udelta),
          uf: dot(t, held.g) - dot(t, Udelta) - dot(delta, Ut),
          ff: 2 * dot(t, Ut),
        },
      };
    });
  }
  return { slopesAtMean, curvature };
}
