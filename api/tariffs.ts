/** Approves, rolls back and fetches the tariffs in a store. */

import { userInfo } from "node:os";
import { resolve } from "node:path";
import * as z from "zod";
import { InputError } from "../lib/errors.ts";
import { parseOptions } from "../lib/job/options.ts";
import { Archive, isRepricingRun } from "../lib/repricing/archive.ts";
import { basisOf, withStanding } from "../lib/repricing/log.ts";
import { approveVersion, neverPublished, rollBack } from "../lib/repricing/publishing.ts";
import type { LogEntry, Repricing, TariffVersion } from "../lib/repricing/record.ts";
import { saveModel } from "./model-file.ts";
import { requireWritable, writeOutput } from "./output.ts";
import { reportRepricing, requireReportable } from "./report.ts";
import { openPlace } from "./runs.ts";
import { type RunOptions, splitSettings } from "./settings.ts";

const text = z.string().trim().min(1).optional();

export const outputsSchema = z.strictObject({
  /** Where to save the tariff's model. */
  out: text,
  /** Where to save the priced portfolio, as CSV. */
  book: text,
  /** Where to write the repricing's report, as HTML. */
  report: text,
});
export type VersionOutputs = z.input<typeof outputsSchema>;

/** `by` is the user's login name unless it is given. */
const signedSchema = z.strictObject({ by: text, reason: text });
const approvalSchema = signedSchema.extend({ override: z.boolean().optional() });
const rollbackSchema = signedSchema.extend({ from: text });

export type ApproveOptions = RunOptions & z.input<typeof approvalSchema>;
export type RollbackOptions = RunOptions & z.input<typeof rollbackSchema>;

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    throw new InputError("This user has no login name to record. Give --by a name.");
  }
}

async function open<Schema extends z.ZodObject>(schema: Schema, options: RunOptions) {
  const { settings, rest } = splitSettings(options);
  const own = parseOptions(schema, rest);
  const { address, store } = await openPlace(settings);
  const archive = new Archive(store);
  const versionOf = async (run: string): Promise<TariffVersion> => {
    const version = await archive.findVersion(run);
    if (version) return version;
    throw new InputError(`There is no finished repricing ${run} in ${address}. Check --engine and --store.`);
  };
  return { own, archive, versionOf };
}

export async function requireExportable(
  { out, book, report }: VersionOutputs,
  sources: string[],
): Promise<void> {
  if (book && /\.(?:xls[xmb]?|parquet|json)$/i.test(book))
    throw new InputError(`--book ${book}: the book is CSV. Name it .csv or .csv.gz.`);
  if (out && book && resolve(out) === resolve(book))
    throw new InputError("Give --out and --book a name each.");
  for (const path of [out, book]) if (path) await requireWritable(path, sources);
  if (report) await requireReportable(report, sources);
}

export async function exportVersion(
  archive: Archive,
  version: TariffVersion,
  { out, book }: VersionOutputs,
): Promise<void> {
  if (out) await saveModel(await archive.model(version), out);
  if (book) await writeOutput(book, archive.book(version));
}

/** Publishes a held tariff, unless the published one has changed since they were compared. */
export async function approve(run: string, options: ApproveOptions = {}): Promise<Repricing> {
  const { own, archive, versionOf } = await open(approvalSchema, options);
  return approveVersion(archive, await versionOf(run), { ...own, by: own.by ?? loginName() });
}

/** Restores the tariff before the current one. */
export async function rollback(
  name: string,
  options: RollbackOptions = {},
): Promise<Repricing & { withdrawn: string }> {
  const { own, archive } = await open(rollbackSchema, options);
  const by = own.by ?? loginName();
  const { restored, withdrawn } = await rollBack(archive, name.trim().normalize("NFC"), { ...own, by });
  return { ...restored, withdrawn };
}

/** The tariff that is published under a name, or the one that a run made, with that name's whole log. */
export async function fetchTariff(
  nameOrRun: string,
  options: RunOptions & VersionOutputs = {},
): Promise<Repricing & { log: LogEntry[] }> {
  const { own, archive, versionOf } = await open(outputsSchema, options);
  await requireExportable(own, []);
  const named = isRepricingRun(nameOrRun) ? await versionOf(nameOrRun) : undefined;
  const log = await archive.log(named?.name ?? nameOrRun.trim().normalize("NFC"));
  const { published } = basisOf(log);
  const version = named ?? (published ? await archive.version(published) : undefined);
  if (!version) throw neverPublished(nameOrRun);
  await exportVersion(archive, version, own);
  const repricing = withStanding(version, log);
  if (own.report) await reportRepricing(repricing, own.report);
  return { ...repricing, log };
}
