/** An address that is indexed like a typed array. It has no length, and nothing checks an index. */
@unmanaged
export class At<T> {
  @operator("[]")
  get(index: usize): T {
    return load<T>(changetype<usize>(this) + index * sizeof<T>());
  }

  @operator("[]=")
  set(index: usize, value: T): void {
    store<T>(changetype<usize>(this) + index * sizeof<T>(), value);
  }
}
