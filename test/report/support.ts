import { readFileSync, writeFileSync } from "node:fs";
import { parseHTML } from "linkedom";
import {
  approve,
  fit,
  type Model,
  type ReportOptions,
  report,
  reprice,
  type Source,
} from "../../api/index.ts";
import { generatePortfolio } from "../../examples/portfolio.ts";
import { csv, history, inForce, job } from "../repricing/support.ts";
import { temporaryFolder } from "../support/folders.ts";

export const HOSTILE = '</text></svg><script>alert(1)</script><img src="x.png">';

/** Claims are four times as frequent in the north-east, and for young drivers in the first zone. */
export function book(rows: number, seed: number) {
  return generatePortfolio(rows, seed).map((policy, row) => {
    const [lat, long] = [50 + (row % 19) / 10, 3 + (row % 23) / 10];
    const zone = ["<script>", HOSTILE, "a & b"][row % 3];
    const factor = (lat > 51 && long > 4 ? 4 : 1) * (policy.age < 35 && row % 3 === 0 ? 4 : 1);
    return {
      ...policy,
      lat,
      long,
      "<b>zone": zone,
      claims: policy.claims * factor,
      premium: 0.4 * policy.exposure,
    };
  });
}

export const FREQUENCY = {
  response: "claims",
  exposure: "exposure",
  predictors: ["age", "cover", "<b>zone"],
};
export const WITH_PAIRS = { ...FREQUENCY, territory: ["lat", "long"], interactions: [["age", "<b>zone"]] };

export const modelOf = async (...given: Parameters<typeof fit>) => (await fit(...given)).model;

export function read(path: string) {
  const source = readFileSync(path, "utf8");
  const { document } = parseHTML(source);
  const texts = (selector: string, within = document) =>
    [...within.querySelectorAll(selector)].map((node) => node.textContent.trim());
  const rows = (selector: string) =>
    [...document.querySelectorAll(`${selector} tbody tr`)].map((row) => texts("td", row));
  return { source, texts, rows };
}

export async function reportOn(model: Model, data: Source, options: Partial<ReportOptions> = {}) {
  const result = await report(model, data, { out: temporaryFolder()("report.html"), ...options });
  return { ...result, ...read(result.out) };
}

/** A folder with an approved tariff, whose files then gain a zone and 8% inflation. */
export async function secondMonth() {
  const at = temporaryFolder({
    "job.yaml": job("cap: 0.08", { top: "id: id" }),
    "history.csv": csv(history(1)),
    "in-force.csv": csv(inForce()),
  });
  const store = at("store");
  const first = await reprice(at("job.yaml"), { store, asOf: "2025-01-01", report: at("first.html") });
  await approve(first.run, { store, by: "pricing" });
  const renamed = (rows: object[]) => csv(rows).replaceAll("islands", "<script>");
  writeFileSync(at("history.csv"), renamed(history(2, { scale: 1.08, islandsFrom: -6 })));
  writeFileSync(at("in-force.csv"), renamed(inForce(4)));
  return at;
}
