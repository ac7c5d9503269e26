import { join } from 'node:path';
import { memoize, MemoMap } from '../base/memo';
import { type Project, unique } from '../project';
import { packageFiles } from '../project/packages';

/**
 * Whether a macro, a model or the adapter's Python may read a key of a config or of a column. It searches their
 * text for the ways to look a key up, whatever it is looked up in, so it errs towards yes.
 */
export function mayBeRead(project: Project, key: string, of: 'config' | 'column'): boolean {
  return answersOf(project)[of].get(key);
}

const answersOf = memoize((project: Project) => {
  const search = (key: string, isConfig: boolean): boolean => {
    const name = key.replaceAll(/[^\w-]/g, '.');
    const quoted = `['"]${name}['"]`;
    const lookups = [
      `\\.${name}\\b(?!\\()`,
      `(?:get|require|attr|pop)\\w*\\([^()]*${quoted}`,
      `\\w\\[${quoted}\\]`,
      `${quoted} (?:not )?in\\b`,
      `attribute\\s*=\\s*${quoted}`,
    ];
    // An adapter also declares its configs, as the fields of a class or in a list.
    const declarations = isConfig ? [quoted, `^\\s+${name}:`] : [];
    const isIn = (files: string[], patterns: string[]): boolean =>
      files.some((file) => {
        const text = project.files.read(file) ?? '';
        return text.includes(key) && new RegExp(patterns.join('|'), 'm').test(text);
      });
    return (
      isIn(adapterFiles(project), [...lookups, ...declarations]) || isIn(templateFiles(project), lookups)
    );
  };
  return {
    config: new MemoMap((key) => search(key, true)),
    column: new MemoMap((key) => search(key, false)),
  };
});

const templateFiles = memoize((project: Project): string[] => {
  const owners = project.packages();
  const code = owners.flatMap((owner) =>
    packageFiles(project.files, owner, ['model', 'snapshot', 'analysis', 'test'], ['.sql', '.py']),
  );
  return unique([...project.macros(), ...owners, ...code].map(({ file }) => file));
});

function adapterFiles({ configuration: { options, adapter, profile }, files }: Project): string[] {
  const folders = (options.dbt?.sitePackages ?? []).flatMap((folder) =>
    [profile.adapterType, ...adapter.types].map((type) => files.real(join(folder, 'dbt', 'adapters', type))),
  );
  return unique(folders).flatMap((folder) =>
    files.list(folder).flatMap(({ path }) => (path.endsWith('.py') ? path : [])),
  );
}
