/** The paper's method from end to end, through the simulated state machine. Takes an optional seed. */

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { COVERS, PREDICTORS, writePortfolio } from "./portfolio.ts";

const CLI = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));
const FOLDER = "demo-output";
const POLICIES = 3200;
const RENEWALS = 5000;
const BLOCKS = 8;
const ROWS_SHOWN = 6;
const COLUMNS_SHOWN = [
  "policy",
  "age",
  "bonus_malus",
  "power",
  "cover",
  "region",
  "use",
  "prediction",
  "flags",
];

const [book, renewals, model, priced, store] = [
  "book.csv",
  "renewals.csv",
  "model.json",
  "priced.csv",
  "store",
].map((name) => `${FOLDER}/${name}`);

/** Prints the command as a shell would take it, a group of arguments to a line, and runs it. */
function dbpls(...lines: string[][]): void {
  const shown = lines.map((line) => line.map((word) => (word.includes("<") ? `"${word}"` : word)).join(" "));
  console.log(`\n$ dbpls ${shown.join(" \\\n    ")}`);
  const { status } = spawnSync(process.execPath, [CLI, ...lines.flat()], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

function showPrices(): void {
  const [header, ...rows] = readFileSync(priced, "utf8")
    .split("\n", ROWS_SHOWN + 1)
    .map((line) => line.split(","));
  const columns = COLUMNS_SHOWN.map((name) => {
    const cells = rows.map((row) => row[header.indexOf(name)]);
    const shown = [name, ...(name === "prediction" ? cells.map((cell) => Number(cell).toFixed(2)) : cells)];
    return shown.map((cell) => cell.padStart(Math.max(...shown.map(({ length }) => length))));
  });
  console.log();
  for (const row of columns[0].keys())
    console.log(`  ${columns.map((cells) => cells[row]).join("  ")}`.trimEnd());
  console.log("Least squares adds effects up, so the safest policies can be priced below zero.");
}

const seed = Number(process.argv[2] ?? 1);
mkdirSync(FOLDER, { recursive: true });
// An earlier run's store would answer at once, and there would be nothing to watch.
rmSync(store, { recursive: true, force: true });
await writePortfolio(book, POLICIES, seed);
await writePortfolio(renewals, RENEWALS, seed + 1);
console.log(`Generated ${POLICIES} motor policies in ${book}, and ${RENEWALS} more in ${renewals}.`);

dbpls(
  ["fit", book, "--response", "amount"],
  ["--predictors", PREDICTORS.join(",")],
  ["--ordinal", `cover=${COVERS.join("<")}`],
  ["--engine", "sim", "--operator", "stored", "--block-rows", String(POLICIES / BLOCKS)],
  ["--store", store, "--out", model],
);
dbpls(["predict", model, renewals, "--store", store, "--out", priced]);
showPrices();
dbpls(["evaluate", model, renewals, "--store", store]);
