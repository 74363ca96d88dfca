import { LostObject } from "../../errors.ts";
import { decode, encode, isIntact, seal } from "../../store/codec.ts";
import type { Room, Store } from "../../store/store.ts";
import { SCRATCH_PREFIX } from "../deployment.ts";

/** Scratch that outlives its run: the parts of a priced file, until the client has joined them. */
export const OUTPUT_FOLDER = "output/";
/** The user's files, where a client uploaded them. Only a finished or refused run is done with them. */
export const UPLOAD_FOLDER = "upload/";

/** A short read is cured by reading again; damage is not. */
export const READ_ATTEMPTS = 3;
/** The row blocks that one process keeps in memory. */
export const CACHE_BYTES: number = 384 << 20;

/** One run's temporary objects. Each is written whole, under a name that fixes its content. */
export class Scratch {
  /** For the few objects that outlast a run. */
  readonly store: Store;
  private readonly prefix: string;
  private readonly cache = new Map<string, { value: unknown; folder: string; bytes: number }>();

  constructor(store: Store, run: string) {
    this.store = store;
    this.prefix = `${SCRATCH_PREFIX}${run}/`;
  }

  async saveFrame(name: string, frame: Uint8Array): Promise<void> {
    await this.store.put(this.prefix + name, seal(frame, this.prefix + name));
  }

  /** Throws LostObject, with the name as its message. */
  async loadFrame(name: string, room?: Room): Promise<Uint8Array> {
    for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      const frame = await this.store.get(this.prefix + name, room);
      if (!frame) break;
      if (isIntact(frame, this.prefix + name)) return frame;
    }
    throw new LostObject(name);
  }

  save(name: string, value: unknown): Promise<void> {
    return this.saveFrame(name, encode(value));
  }

  async load<T>(name: string): Promise<T> {
    return decode(await this.loadFrame(name));
  }

  /**
   * For blocks that every round reads. Only the first folder that was asked for and the latest are kept, and a
   * full cache keeps what it has, since evicting would defeat a cyclic scan.
   */
  async loadCached<T>(name: string): Promise<T> {
    const cached = this.cache.get(name);
    if (cached) return cached.value as T;
    const frame = await this.loadFrame(name);
    const [value, folder] = [decode<T>(frame), name.slice(0, name.lastIndexOf("/"))];
    const [first] = this.cache.values();
    let bytes = frame.length;
    for (const [other, entry] of this.cache) {
      if (entry.folder === folder || entry.folder === first.folder) bytes += entry.bytes;
      else this.cache.delete(other);
    }
    if (bytes <= CACHE_BYTES) this.cache.set(name, { value, folder, bytes: frame.length });
    return value;
  }

  async list(folder = ""): Promise<string[]> {
    return (await this.store.list(this.prefix + folder)).map(({ key }) => key.slice(this.prefix.length));
  }

  async delete(names: string[]): Promise<void> {
    if (names.length > 0) await this.store.delete(names.map((name) => this.prefix + name));
  }

  /** Deletes everything outside the folders that are spared. */
  async clear(...spared: string[]): Promise<void> {
    await this.delete(
      (await this.list()).filter((name) => !spared.some((folder) => name.startsWith(folder))),
    );
  }
}
