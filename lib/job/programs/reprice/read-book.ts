/** Reads the prices that the published tariff gave, for a cap or a floor to be measured from. */

import { mapAtMost } from "../../../concurrency.ts";
import { InputError, RunError } from "../../../errors.ts";
import { Archive } from "../../../repricing/archive.ts";
import {
  type BookPrices,
  indexPrices,
  PREMIUM_REMEDY,
  pricesInPart,
} from "../../../repricing/book-prices.ts";
import type { TariffVersion } from "../../../repricing/record.ts";
import { quote } from "../../../table/place.ts";
import type { Context } from "../program.ts";

const PARTS_AT_ONCE = 4;

/** Undefined for a book that has no ids and limited no policy, since its model then gives the same prices. */
export async function readBook(
  { run, stored, limits }: TariffVersion,
  id: string,
  context: Context,
): Promise<BookPrices | undefined> {
  const archive = new Archive(context.scratch.store);
  const { book } = await context.journal.remember(async (): Promise<{ book?: BookPrices }> => {
    const parts = await mapAtMost(PARTS_AT_ONCE, stored?.book ?? [], async (part) => {
      const bytes = await archive.bookPart(part);
      if (bytes) return pricesInPart(part.key, bytes, id);
      throw new RunError(
        `${part.key} is missing from the store, or damaged, and the cap and the floor are measured from it. ` +
          `Restore it from a backup, or ${PREMIUM_REMEDY}.`,
      );
    });
    if (parts.every((part) => part !== undefined)) return { book: Object.freeze(indexPrices(parts)) };
    if (!limits || limits.capped.policies + limits.floored.policies === 0) return {};
    throw new InputError(
      `The book of ${run} has no column ${quote(id)}, so the policies that it limited cannot be found again. ` +
        `For this run, ${PREMIUM_REMEDY}.`,
    );
  });
  return book;
}
