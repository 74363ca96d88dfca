import { describe, expect, test } from "vitest";
import { fit } from "../../api/index.ts";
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
