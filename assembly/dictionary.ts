/**
 * Numbers each column's distinct fields straight from their bytes. It lies at the end of the memory in use, and
 * grows there: first its entries, then a hash table of their addresses, with open addressing.
 */

/** An entry is a key, then these. */
const COLUMN = 8;
const CODE = 12;
const START = 16;
const LENGTH = 20;
const ENTRY: usize = 24;
/** A shorter field is its own key, with its length in the top byte. */
const LONG: usize = 8;
const BUCKETS_AN_ENTRY: usize = 4;
const FIRST_BITS: u32 = 12;
const GOLDEN: u64 = ((0x9e3779b9 as u64) << 32) | 0x7f4a7c15;

let entries: usize = 0;
let nextEntry: usize = 0;
let buckets: usize = 0;
let bits: u32 = 0;
/** Each column's number of codes so far. */
let counts: usize = 0;

/** Words are read past a field's end, so the text needs eight spare bytes after it. */
function keyOf(start: usize, length: usize): u64 {
  if (length < LONG) return (load<u64>(start) & (((1 as u64) << (8 * length)) - 1)) | ((length as u64) << 56);
  let hash = load<u64>(start + length - LONG) + length;
  for (let at: usize = 0; at < length - LONG; at += LONG)
    hash = rotl<u64>(hash * GOLDEN, 31) ^ load<u64>(start + at);
  return (hash ^ (hash >> 32)) | ((0xff as u64) << 56);
}

function bucketOf(key: u64, column: u32): usize {
  return (((key + ((column as u64) << 40)) * GOLDEN) >> (64 - bits)) as usize;
}

function nextBucket(bucket: usize): usize {
  return (bucket + 1) & ((1 << bits) - 1);
}

function makeBuckets(newBits: u32): void {
  bits = newBits;
  buckets = entries + ((1 << bits) / BUCKETS_AN_ENTRY) * ENTRY;
  const missingPages = (((buckets + (4 << bits)) >> 16) as i32) + 1 - memory.size();
  if (missingPages > 0) memory.grow(missingPages);
  memory.fill(buckets, 0, 4 << bits);
  for (let entry = entries; entry < nextEntry; entry += ENTRY) {
    let bucket = bucketOf(load<u64>(entry), load<u32>(entry, COLUMN));
    while (load<u32>(buckets + 4 * bucket) !== 0) bucket = nextBucket(bucket);
    store<u32>(buckets + 4 * bucket, entry);
  }
}

export function startDictionary(countsAt: usize, at: usize): void {
  counts = countsAt;
  entries = at;
  nextEntry = at;
  makeBuckets(FIRST_BITS);
}

function add(bucket: usize, key: u64, column: u32, start: usize, length: usize): u32 {
  const code = load<u32>(counts + 4 * column);
  store<u32>(counts + 4 * column, code + 1);
  store<u32>(buckets + 4 * bucket, nextEntry);
  store<u64>(nextEntry, key);
  store<u32>(nextEntry, column, COLUMN);
  store<u32>(nextEntry, code, CODE);
  store<u32>(nextEntry, start, START);
  store<u32>(nextEntry, length, LENGTH);
  nextEntry += ENTRY;
  if (nextEntry === buckets) makeBuckets(bits + 1);
  return code;
}

function spells(entry: usize, start: usize, length: usize): bool {
  if (load<u32>(entry, LENGTH) !== length) return false;
  const first = load<u32>(entry, START);
  for (let at: usize = 0; at < length - LONG; at += LONG)
    if (load<u64>(first + at) !== load<u64>(start + at)) return false;
  return load<u64>(first + length - LONG) === load<u64>(start + length - LONG);
}

export function codeOf(column: u32, start: usize, length: usize): u32 {
  const key = inline.always(keyOf(start, length));
  let bucket = bucketOf(key, column);
  let entry = load<u32>(buckets + 4 * bucket) as usize;
  while (entry !== 0) {
    const isMatch = load<u64>(entry) === key && load<u32>(entry, COLUMN) === column;
    if (isMatch && (length < LONG || spells(entry, start, length))) return load<u32>(entry, CODE);
    bucket = nextBucket(bucket);
    entry = load<u32>(buckets + 4 * bucket);
  }
  return add(bucket, key, column, start, length);
}
