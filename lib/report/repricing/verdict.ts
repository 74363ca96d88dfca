/** Whether the tariff was published, and the gates that decided it. */

import { shareExplained } from "../../pricing/evaluation.ts";
import { limitText } from "../../repricing/gates.ts";
import type { Hold, Repricing, Standing } from "../../repricing/record.ts";
import { counted, formatCount, percent, signedPercent } from "../../units.ts";
import { finding, type Html, html, note, type Section, table, tiles } from "../page.ts";
import { figure, shortened } from "../text.ts";

const HOLDS: Record<Hold, string> = {
  "first-tariff": "A first tariff always waits for approval.",
  "needs-approval": "This job publishes only after approval.",
  "failed-gates": "A gate failed, so approval needs an override with a reason.",
  "rolled-back": "Publishing it would undo a rollback.",
  overtaken: "A later run has been published.",
};

const HEADLINES: Record<Standing, string> = {
  current: "Published, and current.",
  superseded: "Published, and since replaced.",
  "rolled-back": "Published, and since rolled back.",
  waiting: "Held for approval.",
  stale: "Never published, and now out of date.",
  "dry-run": "A dry run: nothing was published or kept.",
};

function standing({ standing, status, holds, publication, run, gates }: Repricing): Html {
  const { by, at, reason, overridden = [] } = publication ?? {};
  const override = gates.some(({ outcome }) => outcome === "failed") ? ' --override --reason "…"' : "";
  const details = publication
    ? [
        by ? `Approved by ${shortened(by)} at ${at}.` : `Published unattended at ${at}.`,
        overridden.length > 0 && `Gates overridden: ${overridden.join(", ")}.`,
        reason && `Reason: ${shortened(reason, 1000)}`,
      ]
    : [
        standing === "dry-run" && `It would have been ${status}.`,
        ...holds.map((hold) => HOLDS[hold]),
        standing === "waiting" && `To publish it: dbpls approve ${run}${override}`,
      ];
  const tone = standing === "current" ? "good" : standing === "waiting" ? "warning" : "plain";
  return finding(tone, HEADLINES[standing], details.filter(Boolean).join(" "));
}

export function verdictSection(repricing: Repricing): Section {
  const { sinceBook, sinceApproved, portfolio, heldOut, gates, experience } = repricing;
  const impact = sinceBook ?? repricing.impact;
  const omissions = [
    experience.tooYoung > 0 && `${counted(experience.tooYoung, "row")} of experience left out as too young.`,
    portfolio.unpriced > 0 && `${counted(portfolio.unpriced, "row")} in force could not be priced.`,
    ...Object.entries(portfolio.flags).map(
      ([flag, rows]) => `${counted(rows, "row")} in force flagged ${shortened(flag)}.`,
    ),
  ].filter(Boolean);
  return {
    title: "Verdict",
    body: [
      standing(repricing),
      gates.map(
        ({ outcome, name, detail }) => outcome === "failed" && finding("bad", `Failed: ${name}.`, detail),
      ),
      tiles([
        {
          name: "New premium",
          value: figure(portfolio.total),
          detail: `for ${counted(portfolio.rows, "row")} in force`,
        },
        impact && {
          name: "Overall change",
          value: signedPercent(impact.change),
          detail: `from ${figure(impact.before)}${repricing.limits ? `, ${sinceBook ? "after" : "before"} caps and floors` : ""}`,
        },
        sinceBook &&
          repricing.impact && {
            name: "Change in the model",
            value: signedPercent(repricing.impact.change),
            detail: "before caps and floors",
          },
        impact && {
          name: `Moves over ${percent(impact.largeMoves.size, 0)}`,
          value: percent(impact.largeMoves.share),
          detail: `of ${formatCount(impact.policies)} policies`,
        },
        sinceApproved && {
          name: "Since last approval",
          value: signedPercent(sinceApproved.change),
          detail: "in total premium",
        },
        heldOut && {
          name: "Held out in the fit",
          value: percent(shareExplained(heldOut.deviance, heldOut.baselineDeviance), 2),
          detail: "of deviance explained",
        },
      ]),
      omissions.length > 0 && note(omissions.join(" ")),
    ],
  };
}

export function gatesSection({ gates, accuracy }: Repricing): Section {
  const rows = gates.map(({ name, outcome, limit, detail }) => [
    name,
    html`<strong class="${outcome}">${outcome}</strong>`,
    limitText({ name, limit }),
    detail,
  ]);
  return {
    title: "Gates",
    body: [
      rows.length > 0
        ? table("words", ["Gate", "Outcome", "Limit", "Finding"], rows)
        : note("There was nothing to compare with."),
      accuracy &&
        note(
          `On ${counted(accuracy.rows, "row")} that neither tariff was fitted on, mean deviance goes from ${figure(accuracy.before, 5)} ` +
            `to ${figure(accuracy.after, 5)}, with a paired standard error of ${figure(accuracy.standardError, 2)}.`,
        ),
    ],
  };
}
