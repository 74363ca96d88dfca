import { limitText } from "../../lib/repricing/gates.ts";
import type { Gate, Hold, Impact, LogEntry, Repricing, Standing } from "../../lib/repricing/record.ts";
import { counted, formatCount, signedPercent, significant } from "../../lib/units.ts";
import { columns } from "./layout.ts";

const SEGMENTS_SHOWN = 3;
const LEVELS_SHOWN = 5;

const HOLDS: Record<Hold, string> = {
  "first-tariff": "it is the first tariff",
  "needs-approval": "the job publishes only after approval",
  "failed-gates": "a gate failed",
  "rolled-back": "publishing it would undo a rollback",
  overtaken: "a later run has been published",
};

const amount = (value: number): string =>
  Math.abs(value) < 1000 ? significant(value, 4) : formatCount(value);

function verdict({ standing, status, holds }: Repricing): string {
  const why = holds.map((hold) => HOLDS[hold]).join("; ");
  const verdicts: Record<Standing, string> = {
    current: "published",
    superseded: "published, and since replaced",
    "rolled-back": "held: it was published, and then rolled back",
    waiting: `held: ${why || "its run stopped before publishing it"}`,
    stale: "held for good: the published tariff is newer, or has changed since the comparison",
    "dry-run": status === "held" ? `dry run; it would be held: ${why}` : "dry run; it would be published",
  };
  return verdicts[standing];
}

function impactRows({ change, before, after, winners, losers, segments }: Impact): string[][] {
  const moves = segments
    .flatMap(({ factor, levels }) => levels.map((level) => ({ factor, ...level })))
    .sort((a, b) => b.change - a.change);
  const list = (some: typeof moves): string =>
    some
      .slice(0, SEGMENTS_SHOWN)
      .map((move) => `${move.factor} ${move.level} (${signedPercent(move.change)})`)
      .join(", ");
  return [
    ["Change", `${signedPercent(change)}, from ${amount(before)} to ${amount(after)}`],
    ["Policies", `${formatCount(winners)} pay less and ${formatCount(losers)} pay more, by over 1%`],
    ["Rises most", list(moves.filter((move) => move.change > 0))],
    ["Falls most", list(moves.filter((move) => move.change < 0).reverse())],
  ];
}

function gateRow({ name, outcome, limit, detail }: Gate): string[] {
  return [name, outcome === "failed" ? "FAILED" : outcome, limitText({ name, limit }), detail];
}

function signature({ by, reason, overridden }: LogEntry): string {
  const passed = overridden ? `, overriding ${overridden.join(", ")}` : "";
  return by ? `by ${by}${passed}${reason ? `: ${reason}` : ""}` : "unattended";
}

export function describeRepricing(result: Repricing): string[] {
  const { experience, portfolio, impact, sinceBook, limits, steps, publication } = result;
  const young = experience.before
    ? `; ${formatCount(experience.tooYoung)} from ${experience.before} on left out`
    : "";
  const kept = steps.some(({ chosen, best }) => chosen !== best)
    ? ", kept: no other count is clearly better"
    : "";
  const rows = [
    ["Tariff", `${result.name}, as of ${result.asOf}`],
    ["Run", result.run],
    ["Status", verdict(result)],
    ["Published", publication ? `${publication.at}, ${signature(publication)}` : ""],
    ["Experience", counted(experience.rows, "row") + young],
    ["Steps", result.components + kept],
    ["Portfolio", `${counted(portfolio.rows, "row")}, with a premium of ${amount(portfolio.total)}`],
    ["Unpriced", portfolio.unpriced > 0 ? counted(portfolio.unpriced, "row") : ""],
    ...(impact ? impactRows(sinceBook ?? impact) : []),
    ["Model", impact && sinceBook ? `${signedPercent(impact.change)}, before caps and floors` : ""],
    ["New policies", sinceBook?.newPolicies ? formatCount(sinceBook.newPolicies) : ""],
    ...result.newLevels.map(({ factor, count, levels }) => [
      "New levels",
      `${factor}: ${levels.slice(0, LEVELS_SHOWN).join(", ")}${count > LEVELS_SHOWN ? ` and ${count - LEVELS_SHOWN} more` : ""}`,
    ]),
    [
      "Limits",
      limits && (impact || limits.capped.policies + limits.floored.policies > 0)
        ? `${formatCount(limits.capped.policies)} capped, giving up ${amount(limits.capped.amount)}; ` +
          `${formatCount(limits.floored.policies)} floored, keeping ${amount(limits.floored.amount)}`
        : "",
    ],
  ];
  const gates = [["Gate", "Outcome", "Limit", ""], ...result.gates.map(gateRow)];
  return [...columns(rows.filter(([, text]) => text)), "", ...columns(gates)];
}

export function describeLog(log: LogEntry[]): string[] {
  const rows = log.map((entry) => [
    String(entry.number),
    entry.at,
    entry.action,
    entry.run,
    signature(entry),
  ]);
  return rows.length > 0 ? ["", ...columns([["Entry", "Time", "Action", "Current", ""], ...rows])] : [];
}

export function nextStep({ standing, run, gates }: Repricing): string[] {
  if (standing !== "waiting") return [];
  const override = gates.some(({ outcome }) => outcome === "failed") ? ' --override --reason "…"' : "";
  return [`\`dbpls approve ${run}${override}\` publishes it, given the same store or stack.`];
}
