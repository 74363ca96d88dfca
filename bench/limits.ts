/**
 * Shows that input past each limit is refused quickly, with the heap capped and the whole process's peak measured.
 *
 *     npx tsx bench/limits.ts
 */

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { HEAP_CAP_MB, OVERSIZED } from "../test/support/oversized.ts";

const CLI = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));
const REPORT_PEAK =
  "data:text/javascript,process.on('exit', () => console.log(process.resourceUsage().maxRSS))";
const FIT = ["--response", "y", "--predictors", "x", "--components", "1", "--out", "model.json"];

const folder = mkdtempSync(join(tmpdir(), "dbpls-limits-"));
try {
  console.log("| Input | Seconds | Peak MB | Refused |\n|---|---|---|---|");
  for (const { name, make, message } of OVERSIZED) {
    writeFileSync(join(folder, "book"), make());
    const started = performance.now();
    const flags = [`--max-old-space-size=${HEAP_CAP_MB}`, "--import", REPORT_PEAK];
    const run = spawnSync(process.execPath, [...flags, CLI, "fit", "book", ...FIT], {
      cwd: folder,
      encoding: "utf8",
    });
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    const peak = Math.round(Number(run.stdout.trim().split("\n").at(-1)) / 1024);
    const refused = run.status === 2 && run.stderr.includes(message);
    console.log(
      `| ${name} | ${seconds} | ${peak} | ${refused ? "yes" : `NO: ${run.stderr.slice(0, 200)}`} |`,
    );
    if (!refused) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
