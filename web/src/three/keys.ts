// Reads the `epi_` keys of a node, as loosely as the level format says, and remembers which were not read.
import { EpiphyteError, choice, number, refuse, span, vector, type Triple } from '../input.js';

export class Keys {
  readonly #values = new Map<string, unknown>();
  readonly #read = new Set<string>();

  /** A later source overrides an earlier one. */
  constructor(
    readonly place: string,
    ...sources: Record<string, unknown>[]
  ) {
    for (const [key, value] of sources.flatMap((source) => Object.entries(source))) {
      const name = key.trim().toLowerCase();
      if (name.startsWith('epi_')) this.#values.set(name, value);
    }
  }

  get unread(): string[] {
    return [...this.#values.keys()].filter((key) => !this.#read.has(key));
  }

  has(key: string): boolean {
    return this.#values.has(key);
  }

  text(key: string): string | undefined {
    return this.#get(key, (value) => String(value).trim());
  }

  word<T extends string>(key: string, ...words: T[]): T | undefined {
    const choices = Object.fromEntries(words.map((word) => [word, word]));
    return this.#get(key, (value) => choice(String(value).trim().toLowerCase(), key, choices));
  }

  flag(key: string): boolean | undefined {
    const truths = { true: true, yes: true, 1: true, false: false, no: false, 0: false };
    return this.#get(key, (value) => choice(String(value).trim().toLowerCase(), key, truths));
  }

  number(key: string, low?: number, high?: number): number | undefined {
    return this.#get(key, (value) => number(parse(value), key, low, high));
  }

  vector(key: string): Triple | undefined {
    return this.#get(key, (value) => vector(parse(value), key));
  }

  span(key: string, low?: number, high?: number): [number, number] | undefined {
    return this.#get(key, (value) => {
      const ends = parse(value);
      if (Array.isArray(ends) && ends.length !== 2) refuse(key, ends, '[low, high]');
      return span(ends as number, key, low, high);
    });
  }

  #get<T>(key: string, convert: (value: unknown) => T): T | undefined {
    this.#read.add(key);
    try {
      return this.#values.has(key) ? convert(this.#values.get(key)) : undefined;
    } catch (error) {
      throw new EpiphyteError(`${this.place}: ${(error as Error).message}`);
    }
  }
}

function parse(value: unknown): unknown {
  if (typeof value !== 'string' || value.trim() === '') return value;
  const numbers = value
    .replace(/[[\]()]/g, '')
    .split(',')
    .map(Number);
  if (numbers.some(Number.isNaN)) return value;
  return numbers.length === 1 ? numbers[0] : numbers;
}
