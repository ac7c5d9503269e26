import type { SqlDialect } from '../dialect';
import { COMPUTED, type Fingerprint, listedIn, wholeOf } from './relations';

export interface Source {
  /** In lower case. */
  alias: string;
  relation: Fingerprint;
}

/** What a name can mean at one place in a query. Where it may mean several things, all of them count. */
export class Scope {
  readonly sources: Source[] = [];
  /** The select list's aliases that can be used here. A source's column of the same name hides a `yields` one. */
  readonly aliases = new Map<string, { value: string; yields: boolean; isHidden: boolean }>();
  readonly usingKeys = new Set<string>();

  constructor(
    private readonly dialect: SqlDialect,
    readonly ctes: ReadonlyMap<string, () => Fingerprint>,
    readonly outer?: Scope,
  ) {}

  /** The meanings of an unqualified name. `isListed` says that one of them is certainly a column. */
  column(name: string, depth = 0): { values: string[]; isListed: boolean } {
    const values = this.sources.flatMap(({ relation }, index) => {
      const column = this.listed(relation, name);
      return column === undefined ? [] : readFrom(depth, index, column);
    });
    const isListed = values.length > 0;
    const open = this.sources.findIndex(({ relation }) => relation.unlisted !== undefined);
    if (!isListed && open >= 0)
      values.push(readFrom(depth, open, this.sources[open]?.relation.unlisted + name));
    if (this.usingKeys.has(name)) values.push('using');
    const alias = this.aliases.get(name);
    if (alias && !(alias.yields && (isListed || alias.isHidden))) values.push(`${depth} as ${alias.value}`);
    const outer = isListed ? undefined : this.outer?.column(name, depth + 1);
    return {
      values: [...values, ...(outer?.values ?? [])],
      isListed: isListed || Boolean(outer?.isListed || alias),
    };
  }

  /** A column of the source with this alias, or else that source's whole row. */
  qualified(alias: string, name?: string, depth = 0): string[] {
    const values = this.sources.flatMap((source, index) => {
      if (source.alias !== alias) return [];
      const { relation } = source;
      const column = name === undefined ? undefined : this.listed(relation, name);
      const isUnlisted =
        name !== undefined && relation.unlisted !== undefined && !this.dialect.rowFunctions?.includes(name);
      return readFrom(
        depth,
        index,
        column ?? (isUnlisted ? relation.unlisted + name : wholeOf(relation) + name),
      );
    });
    return values.length > 0 ? values : (this.outer?.qualified(alias, name, depth + 1) ?? []);
  }

  /** Changes with anything that a name could mean here. */
  everything(): string[] {
    return [...this.sources.map(({ relation }) => wholeOf(relation)), ...(this.outer?.everything() ?? [])];
  }

  private listed(relation: Fingerprint, name: string): string | undefined {
    const column = listedIn(relation, name);
    if (column || !this.dialect.numbersDuplicates || relation.unlisted === undefined) return column?.value;
    // `a_1` may be the second of two columns named `a`, of which only one is listed.
    const twin = /[_:]\d+$/.test(name) ? listedIn(relation, name.replace(/[_:]\d+$/, '')) : undefined;
    return twin && name + twin.value;
  }
}

/**
 * A value with the place that it is read from, which tells `a.id` from `b.id`, and a window before a filter from
 * one after it. A copy from the first source stays as it is, so that a new join does not change every column.
 */
export function readFrom(depth: number, index: number, value: string): string {
  return depth + index === 0 && !value.includes(COMPUTED) ? value : `${depth}.${index}:${value}`;
}
