/** Makes a tariff, and compares it with what a log says is published. */

import { basename } from "node:path";
import { VERSION } from "../../../build.ts";
import type { Model } from "../../../model/model.ts";
import { type Archive, bookFolder, modelKey } from "../../../repricing/archive.ts";
import { bandStarts } from "../../../repricing/bands.ts";
import { requireJoinable } from "../../../repricing/book-prices.ts";
import { inputDrift, newLevels } from "../../../repricing/drift.ts";
import { judgeGates } from "../../../repricing/gates.ts";
import { impactFrom, largeMovesIn, totalsIn } from "../../../repricing/impact.ts";
import { RECORD_VERSION, REPRICING_FORMAT, type TariffVersion } from "../../../repricing/record.ts";
import { limitsFromBook } from "../../../repricing/settings.ts";
import { sha256 } from "../../../sha256.ts";
import { OUTSIDE_PERIOD } from "../../../table/period.ts";
import { fingerprintOf, type JobOf } from "../../job.ts";
import { refitOf } from "../../reprice-job.ts";
import type { Context } from "../program.ts";
import { measureAccuracy } from "./accuracy.ts";
import { priceBook } from "./price-book.ts";
import { refit } from "./refit.ts";

export type Candidate = Omit<TariffVersion, "holds">;

async function load(archive: Archive, run?: string): Promise<(TariffVersion & { model: Model }) | undefined> {
  if (!run) return undefined;
  const version = await archive.version(run);
  return { ...version, model: await archive.model(version) };
}

export async function makeCandidate(
  job: JobOf<"reprice">,
  basis: TariffVersion["basis"],
  archive: Archive,
  context: Context,
): Promise<Candidate> {
  const { run, name, asOf, submitted, build, settings, dryRun } = job;
  const published = await load(archive, basis.published);
  const approved = basis.approved === basis.published ? published : await load(archive, basis.approved);
  if (published && limitsFromBook(settings))
    requireJoinable(`The book of ${published.run}`, published.portfolio.rows);

  const fit = refitOf(job);
  const { model, steps } = await refit(fit, published?.model, context);
  const { hash, files, rows, leftOut } = model.data;
  const tooYoung = leftOut.find(({ reason }) => reason === OUTSIDE_PERIOD)?.count ?? 0;
  const experience = { hash, files, rows, before: fit.options.period?.before, tooYoung };

  const attempt = sha256(JSON.stringify([build, job.engine, basis.entries])).slice(0, 8);
  const starts = bandStarts(model);
  const { cap, premium, gates } = settings;
  const { largeMove, driftMove } = gates;
  const floor = settings.floor === undefined ? undefined : Math.abs(settings.floor);
  const request = {
    run,
    candidate: { model, starts },
    published: published?.model,
    approved: approved && { model: approved.model, starts: approved.mix.map((mix) => mix.starts) },
    largeMove,
    driftMove,
    limits: { cap, floor, premium },
    folder: dryRun ? undefined : bookFolder(run, attempt),
  };
  const { counts, sums, ids, parts } = await priceBook(job, request, published, context);
  const accuracy = published && (await measureAccuracy(job, { model, experience }, published, context));
  if (!dryRun) await archive.saveModel(modelKey(run, attempt), model);

  const { total, unpriced, current, limits, sinceBook } = sums;
  const findings = {
    experience,
    portfolio: {
      ...fingerprintOf(job.data.portfolio ?? []),
      rows: counts.rows,
      total,
      unpriced,
      flags: counts.flags,
      current,
      ids,
    },
    impact: sums.impact && impactFrom(sums.impact, model.factors, starts, largeMove),
    sinceBook: sinceBook && {
      ...impactFrom(sinceBook.impact, model.factors, starts, largeMove),
      newPolicies: sinceBook.newPolicies,
      untraced: sinceBook.untraced,
    },
    sinceApproved: sums.approved && {
      ...totalsIn(sums.approved.impact.all),
      largeMoves: largeMovesIn(sums.approved.impact, driftMove),
    },
    drift:
      approved && sums.approved ? inputDrift(approved.model, approved.mix, model, sums.approved.mix) : [],
    accuracy,
  };
  return {
    format: REPRICING_FORMAT,
    formatVersion: RECORD_VERSION,
    run,
    name,
    asOf,
    submitted,
    productVersion: VERSION,
    build,
    options: model.options,
    settings: {
      ...settings,
      portfolio: basename(settings.portfolio),
      holdout: job.data.holdout && fingerprintOf(job.data.holdout),
    },
    components: model.components,
    heldOut: model.fit.heldOut,
    steps,
    basis,
    ...findings,
    newLevels: published ? newLevels(published.model, model) : [],
    limits:
      (cap ?? floor) === undefined
        ? undefined
        : { cap, floor, ...limits, cost: limits.capped.amount - limits.floored.amount },
    gates: judgeGates(
      {
        ...findings,
        unseenShare: sums.unseen / counts.rows,
        hasHoldout: Boolean(settings.holdout),
        published,
      },
      gates,
    ),
    mix: model.factors.map(({ name }, h) => ({
      factor: name,
      starts: starts[h],
      policies: [...sums.mix[h]],
    })),
    stored: dryRun ? undefined : { model: modelKey(run, attempt), book: parts },
  };
}
