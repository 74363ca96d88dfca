/** The saved model. docs/model-format.md describes each field. */

import * as z from "zod";
import { InputError } from "../errors.ts";
import { slotCount } from "../metric/factor.ts";
import { cellCount } from "../metric/pairs.ts";
import { axisSchema, factorSchema, metricSchema } from "../metric/schemas.ts";
import { FAMILIES } from "../solver/family.ts";
import { CRITERIA } from "../solver/selection.ts";
import { methodSchema } from "./method.ts";

export const FORMAT = "dbpls-model";
export const FORMAT_VERSION = 1;

/** One check for a whole list, since zod's own for each entry would take longer than a small fit. */
const listOf = <Entry>(entries: string, isEntry: (entry: unknown) => boolean) =>
  z.custom<Entry[]>(
    (list) => Array.isArray(list) && list.findIndex((entry) => !isEntry(entry)) < 0,
    `expected a list of ${entries}`,
  );
const numbers = listOf<number>("numbers", Number.isFinite);

const leftOutSchema = z.object({
  reason: z.string(),
  column: z.string().optional(),
  invalid: z.boolean(),
  count: z.int(),
  places: z.array(z.object({ file: z.string(), line: z.int() })),
});

const claimsSchema = z.object({ claims: z.int(), amount: z.number() });

const dataSchema = z.object({
  hash: z.string(),
  files: z.array(z.object({ name: z.string(), bytes: z.int(), hash: z.string() })),
  rows: z.int(),
  /** Σ weight × exposure, and Σ weight × response (or amount). */
  totalWeight: z.number(),
  totalResponse: z.number(),
  leftOut: z.array(leftOutSchema),
  droppedPredictors: z.array(z.object({ name: z.string(), reason: z.string() })),
  /** For each factor, the training rows in which it was missing. */
  missingRows: numbers,
  claims: z
    .object({
      matched: claimsSchema.optional(),
      unmatched: claimsSchema.optional(),
      rowsWithoutAmount: z.int(),
      rowsWithExtraClaims: z.int().optional(),
      /** Those with the policy and the amount of an earlier claim. */
      repeatedClaims: z.int().optional(),
    })
    .optional(),
});

const formSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("tables"),
    /** Numeric effects are straight lines, which go on beyond the training range. */
    linear: z.literal(true).optional(),
    tables: z.array(
      z.object({
        factor: z.string(),
        effects: numbers,
        missing: z.number(),
        unseen: z.number(),
        /** In a banded tariff, the index of each band's first level. The table is then a staircase. */
        starts: axisSchema.shape.starts.optional(),
      }),
    ),
  }),
  z.object({
    kind: z.literal("rows"),
    metric: metricSchema,
    alpha: numbers,
    /** For each factor, each training row's slot. */
    levels: z.array(z.array(z.int().nonnegative())),
  }),
  z.object({
    kind: z.literal("matrix"),
    entries: z.enum(["distances", "inner-products"]),
    alpha: numbers,
    labels: z.object({ set: z.number(), order: z.number() }).optional(),
  }),
]);

const historySchema = z.object({
  stopped: z.enum(["converged", "step-limit", "no-improvement"]),
  /** Each is indexed by the number of steps, from 0. */
  curves: z.object({
    r2: numbers,
    geometricVariability: numbers.optional(),
    cv: numbers.optional(),
    ocv: numbers.optional(),
    gcv: numbers.optional(),
    aic: numbers.optional(),
    bic: numbers.optional(),
  }),
});

const pairKind = z.enum(["interaction", "territory"]);

const fitSchema = z.object({
  selectedBy: z.enum([...CRITERIA, "given"]),
  operator: z.enum(["separable", "streamed", "stored"]),
  blocks: z.int(),
  /** The intercept of a model with no predictors. */
  baseline: z.number(),
  heldOut: z.object({ folds: z.int(), deviance: z.number(), baselineDeviance: z.number() }).optional(),
  ...historySchema.shape,
  severity: historySchema.extend({ components: z.int() }).optional(),
  largeLossLoading: z.number().optional(),
  pairsTried: z.array(
    z.object({
      kind: pairKind,
      factors: z.array(z.string()),
      part: z.enum(["response", "frequency", "severity"]),
      components: z.int(),
      gain: z.number(),
      standardError: z.number(),
      kept: z.boolean(),
    }),
  ),
});

/** By slot or by cell. */
const experienceSchema = z.object({
  exposure: numbers,
  observed: listOf<number | null>("numbers and nulls", (entry) => entry === null || Number.isFinite(entry)),
});

/** Its cells run through the second axis's bands for each band of the first. */
const pairSchema = z.object({
  kind: pairKind,
  axes: z.tuple([axisSchema, axisSchema]),
  effects: numbers,
  ...experienceSchema.shape,
});

const modelSchema = z.object({
  format: z.literal(FORMAT),
  formatVersion: z.literal(FORMAT_VERSION),
  productVersion: z.string(),
  /** Loose, so that a model keeps opening whatever becomes of the options that pricing does not use. */
  options: z.looseObject({
    response: z.string().optional(),
    exposure: z.string().optional(),
    severity: z.string().optional(),
    claims: z.string().optional(),
    weights: z.string().optional(),
    offset: z.string().optional(),
    id: z.string().optional(),
  }),
  data: dataSchema,
  family: z.object({ name: z.enum(FAMILIES), power: z.number().min(0).max(2) }),
  components: z.int().nonnegative(),
  /** Absent for PLS. */
  method: methodSchema.optional(),
  fit: fitSchema,
  factors: z.array(factorSchema),
  intercept: z.number(),
  form: formSchema,
  /** Further columns that pricing writes: each of several responses, or principal coordinates. */
  outputs: z
    .array(
      z.object({
        column: z.string(),
        response: z.string().optional(),
        intercept: z.number(),
        form: formSchema,
      }),
    )
    .optional(),
  pairs: z.array(pairSchema),
  experience: z.array(experienceSchema),
  /** For each factor, by slot: how far the lowest and the highest fold's effect lie from the model's. */
  foldSpread: z.array(z.object({ low: numbers, high: numbers })).optional(),
  /** Least squares' first two scores, each with a variance of 1 in training. */
  scoreAxes: z
    .array(z.object({ intercept: z.number(), coefficients: z.array(numbers) }))
    .length(2)
    .optional(),
});

export type Model = z.infer<typeof modelSchema>;
export type Table = Extract<Model["form"], { kind: "tables" }>["tables"][number];

/** What the schema cannot say: that the parts agree with each other. */
function inconsistency(model: Model): string | undefined {
  const { factors, form, pairs, experience, outputs = [] } = model;
  if (outputs.some(({ form }) => inconsistency({ ...model, form, outputs: [] })))
    return "an output does not match its factors";
  const fits = ({ factor, starts }: Model["pairs"][number]["axes"][number]): boolean =>
    starts.every(
      (start, band) =>
        (band === 0 ? start === 0 : start > starts[band - 1]) && start < factors[factor]?.levels.length,
    );
  if (!pairs.every((pair) => pair.axes.every(fits) && pair.effects.length === cellCount(pair)))
    return "a pair does not match its factors";
  if (form.kind === "matrix") return undefined;
  const parts = form.kind === "tables" ? form.tables : form.levels;
  if (parts.length !== factors.length) return "its factors and its form differ in number";
  const covers = (own: Model["experience"][number] | undefined, count: number): boolean =>
    own?.exposure.length === count && own.observed.length === count;
  if (
    !factors.every((factor, h) => covers(experience[h], slotCount(factor))) ||
    !pairs.every((pair) => covers(pair, cellCount(pair)))
  )
    return "its experience does not match its tables";
  const faulty = factors.find((factor, h) => {
    if (factor.kind === "numeric" && factor.levels.some((level, l) => level <= factor.levels[l - 1]))
      return true;
    if (form.kind === "tables") {
      const { factor: name, effects, starts = [0] } = form.tables[h];
      return name !== factor.name || effects.length !== factor.levels.length || !fits({ factor: h, starts });
    }
    return (
      form.levels[h].length !== form.alpha.length || form.levels[h].some((slot) => slot >= slotCount(factor))
    );
  });
  return faulty && `the levels of ${JSON.stringify(faulty.name)} do not match its form`;
}

/** Checks that a value is a model which this release can price with. `name` is for messages. */
export function parseModel(value: unknown, name: string): Model {
  const { format, formatVersion } = (value ?? {}) as Record<string, unknown>;
  if (format !== FORMAT)
    throw new InputError(`${name} is not a dbpls model. Give the file that \`dbpls fit\` wrote.`);
  if (typeof formatVersion === "number" && formatVersion > FORMAT_VERSION) {
    throw new InputError(
      `${name} has format ${formatVersion}, and this dbpls reads up to ${FORMAT_VERSION}. Upgrade dbpls.`,
    );
  }
  const parsed = modelSchema.safeParse(value, { jitless: true });
  const [issue] = parsed.error?.issues ?? [];
  const fault = parsed.success ? inconsistency(parsed.data) : `${issue.path.join(".")}: ${issue.message}`;
  if (fault || !parsed.success)
    throw new InputError(`${name} is damaged (${fault}). Restore it, or fit it again.`);
  return parsed.data;
}
