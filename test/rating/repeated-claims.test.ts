import { writeFileSync } from "node:fs";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { evaluate, fit, predict } from "../../api/index.ts";
import { Random } from "../../examples/random.ts";
import { total } from "../support/compare.ts";
import { toCsv } from "../support/csv.ts";
import { temporaryFolder } from "../support/folders.ts";
import { refusal } from "../support/models.ts";
import { dbpls } from "../support/processes.ts";
import { book, PREDICTORS } from "./support.ts";

const ROWS = book(1500, 8);
const claimsOf = (rows) => rows.flatMap(({ policy, amounts }) => amounts.map((paid) => ({ policy, paid })));
const CLAIMS = claimsOf(ROWS);
const JOB = { predictors: PREDICTORS, exposure: "years", id: "policy", severity: "paid", components: 2 };

const folder = (parts: Record<string, object[]>, rows = ROWS) =>
  temporaryFolder({
    "book.csv": toCsv(rows.map(({ amounts: _, ...row }) => row)),
    ...Object.fromEntries(Object.entries(parts).map(([name, claims]) => [`claims/${name}`, toCsv(claims)])),
  });

async function fitIn(at, options = {}) {
  return (await fit(at("book.csv"), { ...JOB, claims: at("claims"), store: at("store"), ...options })).model;
}

const joined = (claims: object[], options = {}, rows = ROWS) =>
  fitIn(folder({ "all.csv": claims }, rows), options);

function shuffled(claims: object[]) {
  const random = new Random(3);
  return claims
    .map((claim) => ({ claim, key: random.uniform() }))
    .sort((a, b) => a.key - b.key)
    .map(({ claim }) => claim);
}

const numbered = (claims: object[]) => claims.map((claim, number) => ({ number, ...claim }));

describe("claims that were loaded twice are refused:", () => {
  test.each([{}, { response: "claims" }, { skipInvalidRows: true }])(
    "a file appended to itself, with %j",
    async (options) => {
      const n = CLAIMS.length;
      const message = await refusal(joined([...CLAIMS, ...CLAIMS], options));
      expect(message).toMatch(
        new RegExp(`all\\.csv, row ${n + 2}: ${n} claims from here on repeat .*all\\.csv, row 2\\b`),
      );
      expect(message).toMatch(/Remove the copies.*claim number/);
    },
  );

  test("one delivery of several", async () => {
    const claims = numbered(CLAIMS);
    expect(await refusal(joined([...claims.slice(0, 140), ...claims.slice(100)]))).toMatch(
      /row 142: 40 claims from here on repeat .*row 102\b/,
    );
  });

  test("a small part that is in the folder twice", async () => {
    const parts = { "a.csv": CLAIMS.slice(3), "b (1).csv": CLAIMS.slice(0, 3), "b.csv": CLAIMS.slice(0, 3) };
    expect(await refusal(fitIn(folder(parts)))).toMatch(/b\.csv is a copy of .*b \(1\)\.csv/);
  });

  test("a part again, with its columns in another order", async () => {
    const again = CLAIMS.slice(0, 50).map(({ policy, paid }) => ({ paid, policy }));
    expect(await refusal(fitIn(folder({ "a.csv": CLAIMS, "b.csv": again })))).toMatch(
      /b\.csv, row 2: 50 claims from here on repeat .*a\.csv, row 2\b/,
    );
  });

  test.each([
    ["twice in a row", CLAIMS.flatMap((claim) => [claim, claim]), 2],
    ["three times, in any order", shuffled([...CLAIMS, ...CLAIMS, ...CLAIMS]), 3],
    ["twice, but for the latest", shuffled([...CLAIMS, ...CLAIMS.slice(10)]), 2],
  ])("every claim %s", async (_, claims, times) => {
    expect(await refusal(joined(claims))).toMatch(new RegExp(`claims are listed ${times} times`));
  });

  test("copies under new row numbers, which the response does not count", async () => {
    const claims = numbered([...CLAIMS, ...CLAIMS.slice(0, 60)]);
    const policies = new Set(CLAIMS.slice(0, 60).map(({ policy }) => policy)).size;
    expect(await refusal(joined(claims, { response: "claims" }))).toMatch(
      new RegExp(`^${policies} policies have more claims in the claims file than "claims" counts`),
    );
  });

  test("a part again as Parquet, which workers read", async () => {
    const claims = numbered(CLAIMS);
    const at = folder({ "a.csv": claims });
    const columnData = ["number", "policy", "paid"].map((name) => ({
      name,
      data: claims.map((claim) => claim[name]),
    }));
    writeFileSync(at("claims/b.parquet"), Buffer.from(parquetWriteBuffer({ columnData })));
    expect(await refusal(fitIn(at, { engine: "sim", blockRows: 1000 }))).toMatch(
      new RegExp(`b\\.parquet, row 1: ${CLAIMS.length} claims from here on`),
    );
  });

  test("in an evaluation too", async () => {
    const at = folder({ "all.csv": [...CLAIMS, ...CLAIMS] });
    const scored = evaluate(await joined(CLAIMS), at("book.csv"), {
      claims: at("claims"),
      store: at("store"),
    });
    expect(await refusal(scored)).toMatch(/from here on repeat/);
  });
});

describe("real claims that look alike are all priced:", () => {
  async function expectAllPriced(claims, options = {}, rows = ROWS) {
    const model = await joined(claims, options, rows);
    const premium = total((await predict(model, rows)).map(({ prediction }) => prediction));
    expect(premium / total(claims.map(({ paid }) => paid))).toBeCloseTo(1, 8);
    return model.data.claims;
  }

  test("a fixed amount, with 60 of them on one policy and a few that the response misses", async () => {
    const rows = ROWS.map((row, i) => {
      const amounts = i === 7 ? Array(60).fill(1204) : row.amounts.map((paid) => (i % 2 ? 1204 : paid));
      return { ...row, amounts, claims: Math.min(amounts.length, 2) };
    });
    const { rowsWithExtraClaims } = await expectAllPriced(claimsOf(rows), { response: "claims" }, rows);
    expect(rowsWithExtraClaims).toBe(rows.filter(({ amounts }) => amounts.length > 2).length);
  });

  test.each([{}, { response: "claims" }])(
    "one benefit, claimed several times a year, with %j",
    async (options) => {
      const rows = book(400, 5, { risk: () => 25 }).map((row) => ({
        ...row,
        amounts: row.amounts.map(() => 40),
      }));
      const { repeatedClaims } = await expectAllPriced(shuffled(claimsOf(rows)), options, rows);
      expect(repeatedClaims).toBe(total(rows.map(({ claims }) => Math.max(0, claims - 1))));
    },
  );

  test("the same benefits in two months, which a date tells apart", async () => {
    const inMonth = (month: string) => CLAIMS.map((claim) => ({ ...claim, month }));
    await expectAllPriced([...inMonth("2024-01"), ...inMonth("2024-02")]);
  });

  test("a row for each payment", async () => {
    const payments = CLAIMS.flatMap((claim) => [claim, { ...claim, paid: claim.paid + 0.5 }]);
    await expectAllPriced(payments, { response: "claims" });
  });

  test("parts without claims, and the summary counts what repeats", async () => {
    const at = folder({ "all.csv": [...CLAIMS, CLAIMS[0], CLAIMS[9]] });
    for (const name of ["june.csv", "july.csv"]) writeFileSync(at(`claims/${name}`), "policy,paid\n");
    const { status, stdout } = await dbpls(
      at(),
      "fit book.csv --claims claims --id policy --severity paid --predictors zone --components 1 --out model.json",
    );
    expect([status, stdout]).toEqual([0, expect.stringContaining("2 claims had the policy and the amount")]);
  });
});
