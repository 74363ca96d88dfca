/** The checks that decide whether a tariff may be published. No cap or floor can hide a fault from them. */

import { quote } from "../table/place.ts";
import { formatCount, percent, signedPercent, significant } from "../units.ts";
import { changeOf } from "./impact.ts";
import type { Gate, GateName, Impact, TariffVersion } from "./record.ts";
import type { GateLimits } from "./settings.ts";

type Rows = Pick<TariffVersion, "experience" | "portfolio">;

export type Findings = Rows &
  Pick<TariffVersion, "impact" | "sinceBook" | "sinceApproved" | "drift" | "accuracy"> & {
    /** The share of policies with a level that either tariff lacks, or with no price. */
    unseenShare: number;
    hasHoldout: boolean;
    published?: Rows & Pick<TariffVersion, "limits">;
  };

type Measure = { value: number; detail: string } | undefined;

/** Rounding must not fail a tariff that is exactly at a limit, or that prices as the published one does. */
const SLACK = 1e-9;

/** The larger of the tariff's own move, which a cap would hide, and the policies', which a steady tariff would. */
function largerMove(
  { impact, sinceBook }: Findings,
  measure: (impact: Impact) => { value: number; finding: string },
): Measure {
  if (!impact) return undefined;
  const own = measure(impact);
  if (!sinceBook) return { value: own.value, detail: `${own.finding}.` };
  const given = measure(sinceBook);
  return Math.abs(given.value) > Math.abs(own.value)
    ? { value: given.value, detail: `${given.finding} from the published book, after caps and floors.` }
    : { value: own.value, detail: `${own.finding} between the tariffs, before caps and floors.` };
}

/** `sign` is -1 for rows lost, and 1 for rows gained. */
function rowChange(findings: Findings, sign: number): Measure {
  const { published } = findings;
  if (!published) return undefined;
  const measures = (["experience", "portfolio"] as const).map((table) => {
    const [then, now] = [published[table].rows, findings[table].rows];
    return {
      value: Math.max(0, (sign * (now - then)) / then),
      detail: `The ${table} has ${formatCount(now)} rows, and had ${formatCount(then)}.`,
    };
  });
  return measures.sort((a, b) => b.value - a.value)[0];
}

/** Both tariffs price the same file, so exposures in days or premiums in cents cancel out of their comparison. */
function averageChange({ published, portfolio, impact }: Findings): Measure {
  if (!published || !impact) return undefined;
  const { total, rows, unpriced, current } = published.portfolio;
  const mean = (premium: number, policies: number): number => premium / (policies || 1);
  const move = (what: string, then: number, now: number) => {
    const value = changeOf(then, now);
    return { value, detail: `${what} moves by ${signedPercent(value)} from the last portfolio's.` };
  };
  const unlimited = mean(total + (published.limits?.cost ?? 0), rows - unpriced);
  const priced = move(
    "The published tariff's average price",
    unlimited,
    mean(impact.before, impact.policies),
  );
  if (!portfolio.current?.policies) return priced;
  const paid = move(
    "The average current premium",
    current?.policies ? mean(current.total, current.policies) : mean(total, rows - unpriced),
    mean(portfolio.current.total, portfolio.current.policies),
  );
  return Math.abs(paid.value) > Math.abs(priced.value) ? paid : priced;
}

function missingPremiums({ portfolio: { current, rows }, sinceBook }: Findings): Measure {
  if (sinceBook) {
    const value = sinceBook.untraced / rows;
    return {
      value,
      detail: `${percent(value)} of policies have no id, or several prices in the published book.`,
    };
  }
  if (!current) return undefined;
  const value = (rows - current.policies) / rows;
  return { value, detail: `${percent(value)} of policies have no current premium, and so no cap or floor.` };
}

/** Ids that were renumbered would free every policy from its limits. */
function newPolicies({ portfolio: { rows }, sinceBook }: Findings): Measure {
  if (!sinceBook) return undefined;
  const value = sinceBook.newPolicies / rows;
  return { value, detail: `${percent(value)} of policies have an id with no price in the published book.` };
}

function faultyIds({ portfolio: { ids, rows } }: Findings): Measure {
  if (!ids) return undefined;
  return {
    value: (ids.missing + ids.repeated) / rows,
    detail: `Of the portfolio's ids, ${formatCount(ids.missing)} are missing and ${formatCount(ids.repeated)} repeated.`,
  };
}

function worstDrift({ drift }: Findings): Measure {
  const [worst] = drift.toSorted((a, b) => b.index - a.index);
  if (!worst) return undefined;
  const { factor, source, index } = worst;
  const detail = `The mix of ${quote(factor)} in the ${source} has moved most, by an index of ${index.toFixed(3)}.`;
  return { value: index, detail };
}

function lostAccuracy({ accuracy }: Findings): Measure {
  if (!accuracy) return undefined;
  const { before, after, standardError, rows } = accuracy;
  return {
    value: Math.max(0, after - before) / Math.max(standardError, SLACK * before, Number.EPSILON),
    detail:
      `On ${formatCount(rows)} rows that neither was fitted on, deviance goes from ${significant(before, 5)} to ` +
      `${significant(after, 5)}, with a standard error of ${significant(standardError, 2)}.`,
  };
}

function judge(name: GateName, limit: number, measure: Measure, lack = "No tariff is published."): Gate {
  if (!measure) return { name, outcome: "skipped", value: null, limit, detail: lack };
  // Written so that a value which is no number fails.
  return { name, outcome: Math.abs(measure.value) <= limit + SLACK ? "passed" : "failed", limit, ...measure };
}

/** A job that names a holdout relies on this gate, so a holdout that says nothing must not let a tariff through. */
function judgeAccuracy(findings: Findings, limit: number): Gate {
  if (!findings.published) return judge("accuracy", limit, undefined);
  const gate = judge(
    "accuracy",
    limit,
    lostAccuracy(findings),
    "No rows with claims are new to both tariffs.",
  );
  if (gate.outcome !== "skipped" || !findings.hasHoldout) return gate;
  return {
    ...gate,
    outcome: "failed",
    detail: "The holdout has too few rows or claims to compare tariffs on.",
  };
}

export function judgeGates(findings: Findings, limits: GateLimits): Gate[] {
  const { sinceBook, sinceApproved, unseenShare } = findings;
  const overall = largerMove(findings, ({ change }) => ({
    value: change,
    finding: `Total premium moves by ${signedPercent(change)}`,
  }));
  const large = largerMove(findings, ({ largeMoves: { share, size } }) => ({
    value: share,
    finding: `${percent(share)} of policies move by over ${percent(size)}`,
  }));
  const drift = sinceApproved && {
    value: sinceApproved.change,
    detail: `Total premium is ${signedPercent(sinceApproved.change)} from the last approved tariff's.`,
  };
  // Relativities can creep apart month by month while the total stays put.
  const drifted = sinceApproved && {
    value: sinceApproved.largeMoves.share,
    detail:
      `${percent(sinceApproved.largeMoves.share)} of policies are over ` +
      `${percent(sinceApproved.largeMoves.size)} from the last approved tariff's price.`,
  };
  const unseen = {
    value: unseenShare,
    detail: `${percent(unseenShare)} of policies have a level that either tariff lacks, or no price.`,
  };
  return [
    judge("overall-change", limits.overallChange, overall),
    judge("large-moves", limits.largeMoves, large),
    judge("drift", limits.drift, drift),
    judge("drift-moves", limits.driftMoves, drifted),
    judge(
      "input-drift",
      limits.inputDrift,
      worstDrift(findings),
      "No approved tariff has factors to compare.",
    ),
    judge("rows-lost", limits.rowsLost, rowChange(findings, -1)),
    judge("rows-gained", limits.rowsGained, rowChange(findings, 1)),
    judge("average-premium", limits.averagePremium, averageChange(findings)),
    judge(
      "missing-premiums",
      limits.missingPremiums,
      missingPremiums(findings),
      "The job names no `premium`.",
    ),
    ...(sinceBook ? [judge("new-policies", limits.newPolicies, newPolicies(findings))] : []),
    judge("ids", limits.ids, faultyIds(findings), "The job names no `id` that the portfolio has."),
    judge("unseen-levels", limits.unseenLevels, unseen),
    judgeAccuracy(findings, limits.accuracy),
  ];
}

export function limitText({ name, limit }: Pick<Gate, "name" | "limit">): string {
  return name === "input-drift" || name === "accuracy" ? String(limit) : percent(limit);
}
