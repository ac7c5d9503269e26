import { join } from 'node:path';
import { Dict, dumpYaml, str } from '../../server/jinja';
import { dictAt, dictsAt, loadTrimmedYaml, pathsOf, type Project } from '../../server/project';

export interface Fault {
  kind: string;
  code: string;
  /** From the project's root. The diagnostic must be in the first. */
  files: Record<string, string>;
  /** What its message must hold, such as the name that was meant. */
  says?: string;
}

/** One of each kind. They can all be planted at once, and misspell the project's own names where it has any. */
export function faultsFor(project: Project): Fault[] {
  const { root } = project.configuration;
  const folder = `${pathsOf(root, 'model').find((path) => !path.startsWith('..'))}/planted`;
  const sql = (name: string, text: string, enabled = true) => ({
    [`${folder}/${name}.sql`]: `{{ config(enabled=${enabled}, materialized='view') }}\nselect ${text}\n`,
  });
  const yaml = (name: string, text: string) => ({ [`${folder}/${name}.yml`]: `version: 2\n${text}\n` });
  const slip = (name: string) => `${name.slice(0, 2)}q${name.slice(2)}`;
  const meant = (name: string) => `Did you mean '${name}'?`;

  const model = project.indexes.nodes.names('model')[0] ?? 'planted_parent';
  const macro = project.macros().find(({ owner, kind }) => owner.kind !== 'builtin' && kind === 'macro');
  const [entry] = project.indexes.properties.entriesOf('sources');
  const table = str((entry && dictsAt(entry.values, 'tables')[0]?.[0].get('name')) ?? 'events');
  const settings = root.unrendered.copy();
  const plant = (section: string, key: string, value: Dict | string) =>
    settings.set(section, dictAt(settings, section).copy().set(key, value));
  plant('models', 'planted_nowhere', Dict.of({ '+materialized': 'table' }));
  plant('vars', 'planted_limit', '1');

  const fault = (kind: string, code: string, files: Fault['files'], says?: string) => ({
    kind,
    code,
    files,
    says,
  });
  return [
    fault('Jinja error', 'jinja-syntax', sql('planted_jinja', '{% if true %}')),
    fault('YAML error', 'yaml-syntax', yaml('planted_yaml', 'models: [')),
    fault('unknown ref', 'unknown-ref', sql('planted_ref', `{{ ref('${slip(model)}') }}`), meant(model)),
    fault(
      'unknown source',
      'unknown-source',
      {
        ...sql('planted_source', `{{ source('${entry?.name ?? 'planted'}', '${slip(table)}') }}`),
        ...yaml('planted_sources', 'sources: [{ name: planted, tables: [{ name: events }] }]'),
      },
      meant(table),
    ),
    fault(
      'unknown macro',
      'unknown-macro',
      sql('planted_macro', `{{ ${macro?.packageName ?? 'dbt'}.${slip(macro?.name ?? 'is_incremental')}() }}`),
      meant(macro?.name ?? 'is_incremental'),
    ),
    fault(
      'unknown var',
      'unknown-var',
      sql('planted_var', "{{ var('planted_limt') }}"),
      meant('planted_limit'),
    ),
    fault('ref to a disabled model', 'disabled-ref', {
      ...sql('planted_disabled', "{{ ref('planted_off') }}"),
      ...sql('planted_off', '1', false),
    }),
    fault('cycle', 'ref-cycle', {
      ...sql('planted_hen', "{{ ref('planted_egg') }}"),
      ...sql('planted_egg', "{{ ref('planted_hen') }}"),
    }),
    fault('duplicate name', 'duplicate-name', {
      ...sql('planted_twin', '1'),
      ...sql('again/planted_twin', '2'),
    }),
    fault(
      'hidden ref',
      'hidden-ref',
      {
        ...sql('planted_hidden', "{% if execute %}{{ ref('planted_parent') }}{% endif %}"),
        ...sql('planted_parent', '1'),
      },
      "-- depends_on: {{ ref('planted_parent') }}",
    ),
    fault(
      'YAML for nothing',
      'unmatched-properties',
      yaml('planted_entry', 'models: [{ name: planted_ghost }]'),
    ),
    fault(
      'config path for nothing',
      'unused-config-path',
      { 'dbt_project.yml': dumpYaml(settings) },
      'planted_nowhere',
    ),
  ];
}

/** It is planted alone, since without its packages a project is not checked for unknown names. */
export function missingPackage(project: Project): Fault {
  const read = (name: string) => project.files.read(join(project.root, name));
  const name = read('dependencies.yml')?.includes('packages:') ? 'dependencies.yml' : 'packages.yml';
  const document = (loadTrimmedYaml(read(name) ?? '') ?? new Dict()) as Dict;
  const listed = dictsAt(document, 'packages').map(([entry]) => entry);
  document.set('packages', [...listed, Dict.of({ package: 'planted/absent', version: '1.0.0' })]);
  return {
    kind: 'package not installed',
    code: 'packages-not-installed',
    files: { [name]: dumpYaml(document) },
  };
}
