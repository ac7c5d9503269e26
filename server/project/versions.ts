/** The version whose behaviour is followed when no dbt is installed. */
export const PINNED_DBT_VERSION = '1.11.7';

/** The newest dbt-core that the tests compare us with. Even a patch release can change what dbt compiles. */
export const NEWEST_COMPARED_DBT = '1.12.8';

/** Compares as many parts as `wanted` has, so a prerelease counts as its release. */
export function isVersionAtLeast(version: string, wanted: string): boolean {
  const [own = [], least = []] = [version, wanted].map((each) =>
    (/^[\d.]*/.exec(each)?.[0] ?? '').split('.').map(Number),
  );
  return (least.map((part, index) => (own[index] ?? 0) - part).find(Boolean) ?? 0) >= 0;
}

export function isNewerThanCompared(version: string): boolean {
  return !isVersionAtLeast(NEWEST_COMPARED_DBT, version);
}
