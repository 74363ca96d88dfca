import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fit } from "../../api/index.ts";
import { Random } from "../../examples/random.ts";
import { curvature, slope, termsOf } from "../../lib/operator/slopes.ts";
import { plainLikelihood } from "../../lib/solver/family.ts";
import { expectClose } from "../support/compare.ts";
import { toCsv } from "../support/csv.ts";
import { temporaryFolder } from "../support/folders.ts";
import { book, changed, expectRatios, FAMILIES, PREDICTORS, ratesOf, tariff } from "./support.ts";

const ROWS = changed(book(300, 4), (row, i) => ({
  w: 1 + (i % 3),
  known: (i % 4) / 8,
  age: i % 17 ? row.age : null,
}));
const NEW = changed(book(30, 5), (row, i) => ({
  known: 0.1,
  age: 1.5 * row.age - 20,
  zone: i ? row.zone : "new",
}));

describe.each(Object.entries(FAMILIES))("%s", (_, family) => {
  const options = { ...family, predictors: PREDICTORS, weights: "w", offset: "known", folds: 3 };

  test.each([{ components: 6, select: "cv" }, { maxComponents: 6 }])(
    "every operator and block size gives one answer, with %j",
    async (steps) => {
      const usual = await tariff(ROWS, { ...options, ...steps });
      for (const [operator, blockRows] of [
        ["separable", 71],
        ["stored", 130],
        ["streamed", 300],
      ]) {
        const model = await tariff(ROWS, { ...options, ...steps, operator, blockRows });
        expect(model.components).toBe(usual.components);
        expectRatios(await ratesOf(model, NEW), await ratesOf(usual, NEW));
        expectRatios([model.fit.heldOut.deviance], [usual.fit.heldOut.deviance]);
      }
    },
  );

  test.each(["separable", "stored"])("sim gives local's model on the %s operator", async (operator) => {
    const at = temporaryFolder({ "book.csv": toCsv(ROWS.map(({ amounts: _, ...row }) => row)) });
    const on = async (engine) =>
      (
        await fit(at("book.csv"), {
          ...options,
          components: 3,
          operator,
          blockRows: 160,
          engine,
          store: at(engine),
        })
      ).model;
    expect(await on("sim")).toEqual(await on("local"));
  });
});

/** What both passes should give for one fit, a row at a time. */
function plainLoops(block, size, { fold, beta, t }, { power, ceiling, uplift }) {
  const [g, mass, s, ws] = [0, 0, 0, 0].map(() => new Array(size).fill(0));
  const sums = { loss: 0, heldOutLoss: 0, largest: 0, uu: 0, uf: 0, ff: 0 };
  const offset = block.offsets[block.offsets.length > 1 ? fold + 1 : 0];
  for (let i = 0; i < block.rows; i++) {
    const slots = [0, ...block.slots.subarray(i * block.width, (i + 1) * block.width)];
    const eta = slots.reduce((sum, slot) => sum + beta[slot], offset?.[i] ?? 0);
    const f = slots.reduce((sum, slot) => sum + (t?.[slot] ?? 0), 0);
    const [w, heldOut] = [block.w[i], block.folds[i] === fold];
    const y = heldOut && power > 0 ? uplift * Math.min(block.y[i], ceiling / w) : block.y[i];
    const mu = power === 0 ? eta : Math.exp(eta);
    const loss =
      { 0: (y - mu) ** 2, 1: 2 * (mu - y * eta), 2: 2 * (y / mu + eta) }[power] ??
      2 * ((y * mu ** (1 - power)) / (power - 1) + mu ** (2 - power) / (2 - power));
    sums[heldOut ? "heldOutLoss" : "loss"] += w * loss;
    sums.largest = Math.max(sums.largest, Math.abs(f));
    if (heldOut) {
      const u = block.y[i] - eta;
      sums.uu += w * u * u;
      sums.uf += w * u * f;
      sums.ff += w * f * f;
      continue;
    }
    const h = power === 0 ? w : w * mu ** (2 - power);
    for (const slot of slots) {
      g[slot] += power === 0 ? w * (y - mu) : (h * (y - mu)) / mu;
      mass[slot] += h;
      s[slot] += h * f;
      ws[slot] += w * f;
    }
  }
  return { g, mass, s, ws, ...sums };
}

test("the SIMD passes equal plain loops", () => {
  const shapes = fc.record({
    fits: fc.integer({ min: 1, max: 21 }),
    rows: fc.constantFrom(0, 1, 2, 127, 128, 129, 300, 300, 300, 300, 8200),
    width: fc.integer({ min: 0, max: 5 }),
    wide: fc.boolean(),
    packed: fc.boolean(),
    // With few levels, many rows are alike and merge.
    levels: fc.constantFrom(1, 2, 7, 7),
    offsets: fc.constantFrom("none", "shared", "own"),
    power: fc.constantFrom(0, 1, 1.3, 2),
    capped: fc.boolean(),
    seed: fc.nat(),
  });
  const property = fc.property(
    shapes,
    ({ fits, rows, width, wide, packed, levels, offsets, power, capped, seed }) => {
      const random = new Random(seed);
      const size = wide && fits < 3 ? 66_000 : 40;
      const below = (bound) => Math.floor(bound * random.uniform());
      const vector = (length, draw = () => random.bell()) => Float64Array.from({ length }, draw);
      const block = {
        rows,
        width,
        // Each column has a range of slots of its own, after those of the column before.
        slots: new (wide ? Uint32Array : Uint16Array)(rows * width).map(
          (_, at) => size - 35 + 7 * (at % width) + below(levels),
        ),
        y: vector(rows, () => (random.chance(0.3) ? 0 : 3 * random.gamma(1))),
        w: vector(rows, () => 0.1 + random.uniform()),
        folds: new Uint8Array(rows).map(() => (random.chance(0.1) ? 255 : below(fits))),
        offsets: Array.from({ length: { none: 0, shared: 1, own: fits }[offsets] }, () => vector(rows)),
      };
      // Fits that have converged drop out, so the rest need not be in their own places.
      const trials = Array.from({ length: fits }, (_, c) => ({
        fold: c - 1,
        beta: vector(size),
        t: random.chance(0.8) ? vector(size) : undefined,
      })).filter((_, c) => seed % 2 === 0 || c !== 1);
      const likelihood = { power, ceiling: capped ? 2 : Number.POSITIVE_INFINITY, uplift: capped ? 1.2 : 1 };
      const terms = (likelihood) => termsOf(block, likelihood, fits, packed ? size : undefined);
      const slopes = slope(terms(likelihood), size, trials, likelihood);
      const curvatures = curvature(terms(plainLikelihood(0)), size, trials);
      for (const [c, trial] of trials.entries()) {
        const expected = plainLoops(block, size, trial, likelihood);
        const within = { scale: 1 + rows, tolerance: 1e-12 };
        for (const what of ["g", "mass", "s"])
          expectClose(slopes[c][what], expected[what], { ...within, what });
        expectClose(curvatures[c].s, expected.ws, within);
        for (const [what, value] of Object.entries({ ...slopes[c], ...curvatures[c].heldOut }))
          if (typeof value === "number") expectClose([value], [expected[what]], { ...within, what });
      }
    },
  );
  fc.assert(property, { seed: 7, numRuns: 300 });
});
