// A set whose members are known by number. It is much cheaper than a `Set`, which hashes each new object.

export class Slots<T> {
  #items: (T | undefined)[] = [];
  #vacant: number[] = [];

  add(item: T): number {
    const place = this.#vacant.pop() ?? this.#items.length;
    this.#items[place] = item;
    return place;
  }

  remove(place: number): T {
    const item = this.#items[place] as T;
    this.#items[place] = undefined;
    this.#vacant.push(place);
    return item;
  }

  all(): T[] {
    return this.#items.filter((item) => item !== undefined);
  }
}
