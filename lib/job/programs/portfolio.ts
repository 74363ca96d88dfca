import { withRangeAsWeight } from "../../metric/distances.ts";
import { type Factor, missingSlot } from "../../metric/factor.ts";
import { inferFactor, type PredictorSpec } from "../../metric/infer.ts";
import { type Experience, factorExperience } from "../../model/experience.ts";
import { accountForClaims, type ClaimsAccount } from "../../table/claims.ts";
import type { LeftOut } from "../../table/left-out.ts";
import { requireUsable } from "../../table/observations.ts";
import { countRepeats, refuseUncounted } from "../../table/repeated-claims.ts";
import { requireSplit } from "../../table/validation.ts";
import { range, starts, sum, type Vector } from "../../vector.ts";
import type { JobOf } from "../job.ts";
import { responsePower, trainingColumns } from "../options.ts";
import { requireRoom } from "../plan/capacity.ts";
import { type Layout, layOut, rowBlocking } from "../plan/layout.ts";
import { encodeShape, readShape, volumeOf } from "../plan/shapes.ts";
import { predictorSpecs } from "../predictors.ts";
import { TEXT_FOLDER } from "../rounds/chunks.ts";
import { PIECE_FOLDER, type Survey } from "../rounds/survey.ts";
import { readClaims } from "./claims.ts";
import { openTable } from "./open-table.ts";
import type { Context } from "./program.ts";
import type { UsedRows } from "./user-matrix.ts";

/** The training data as the solver's side knows it. The rows themselves are in blocks. */
export interface Portfolio extends Pick<Survey, "profiles" | "offsetTotal"> {
  layout: Layout;
  factors: Factor[];
  /** These four are by factor. A mass is the training weight in each slot. */
  specs: PredictorSpec[];
  masses: Vector[];
  experience: Experience[];
  missingRows: number[];
  droppedPredictors: { name: string; reason: string }[];
  leftOut: LeftOut[];
  claims?: Partial<ClaimsAccount> & {
    rowsWithoutAmount: number;
    rowsWithExtraClaims?: number;
    repeatedClaims?: number;
  };
  /** Listed only for a fit on the user's own matrix. */
  used: UsedRows;
}

/** Reads the data, fixes its levels and the layout, and writes the row blocks. */
export async function readPortfolio(job: JobOf<"fit">, context: Context): Promise<Portfolio> {
  const { options, data } = job;
  const specs = predictorSpecs(options);
  const claims = await readClaims(data.claims, options, options, context);
  const table = await openTable(job, context, trainingColumns(options));
  const volume = volumeOf(table);

  context.report({ stage: "Reading" });
  const reading = {
    table,
    options,
    power: responsePower(options),
    specs,
    ledger: claims?.ledger,
    listUsable: data.matrix !== undefined,
  };
  const survey = await context.round(readShape(volume, specs.length), reading);
  context.release(TEXT_FOLDER);
  const leftOut = [...survey.leftOut, ...(claims?.list.leftOut ?? [])];
  const account =
    claims && accountForClaims(claims.list, claims.ledger, survey.ledgerEntries, claims.id, leftOut);
  const rows = sum(survey.rows);
  requireUsable(data.name, rows, leftOut, options.skipInvalidRows);
  const repeats = claims && countRepeats(claims.list);
  if (repeats && options.response) {
    refuseUncounted(options.response, {
      withClaims: survey.ledgerEntries.length,
      overCount: survey.rowsWithExtraClaims,
      withRepeats: repeats.policies,
    });
  }
  requireSplit(options, survey.foldRows);

  const fileNames = data.files.map(({ name }) => name);
  const outcomes = specs.map((spec, h) => ({ spec, ...inferFactor(spec, survey.tallies[h], fileNames) }));
  const kept = outcomes.filter((outcome) => "factor" in outcome);
  const factors = kept.map(({ factor }) =>
    options.metric === "manhattan" ? withRangeAsWeight(factor) : factor,
  );
  const layout = layOut(
    job,
    rows,
    factors.map(({ name, kind, levels }) => ({ name, kind, levels: levels.length })),
  );
  requireRoom(layout, context.capacity);

  context.report({ stage: "Writing blocks" });
  const { folds, seed } = options;
  await context.round(encodeShape(layout, volume), {
    ...rowBlocking(layout),
    factors,
    pieceStarts: starts(survey.rows),
    folds,
    seed,
  });
  context.release(PIECE_FOLDER);

  return {
    layout,
    factors,
    specs: kept.map(({ spec }) => spec),
    masses: kept.map(({ mass }) => mass),
    experience: kept.map((sums) => factorExperience(sums.factor, sums)),
    missingRows: kept.map(({ factor, rows }) => rows[missingSlot(factor)]),
    profiles: survey.profiles,
    offsetTotal: survey.offsetTotal,
    droppedPredictors: outcomes.flatMap((outcome) =>
      "dropped" in outcome ? [{ name: outcome.spec.name, reason: outcome.dropped }] : [],
    ),
    leftOut,
    claims: options.severity
      ? {
          ...account,
          rowsWithoutAmount: survey.rowsWithoutAmount,
          ...(survey.rowsWithExtraClaims > 0 && { rowsWithExtraClaims: survey.rowsWithExtraClaims }),
          ...(repeats && repeats.claims > 0 && { repeatedClaims: repeats.claims }),
        }
      : undefined,
    used: {
      indices: Uint32Array.from(range(survey.usable.length).filter((i) => survey.usable[i])),
      all: survey.usable.length,
    },
  };
}
