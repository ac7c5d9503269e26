import { hooksOf, type Node } from '../../project';
import { relativesOf } from '../../project/relatives';
import { codeTokens } from '../../sql';
import { splitStatements } from '../../sql/statements';
import type { Analysis } from '../analysis';

/**
 * The statements that a build sends before a node's own, besides those of materializations: hooks, and what
 * templates run. Each is its words in lower case, with spaces between them.
 */
export function earlierStatements({ project, compiler }: Analysis, node: Node): string[] {
  const { dialect } = project.configuration.adapter;
  const ancestors = relativesOf(project, [node], 'upstream').filter(
    ({ resourceType }) => resourceType !== 'source',
  );
  const hooks = (owner: Node, kind: 'pre-hook' | 'post-hook'): Node[] =>
    owner.configLayers.flatMap((layer) => hooksOf(layer, kind)).map((rawCode) => ({ ...owner, rawCode }));
  const templates = [
    ...project
      .nodes()
      .filter(({ resourceType, name }) => resourceType === 'operation' && name.includes('on-run-start')),
    ...[node, ...ancestors].flatMap((owner) => hooks(owner, 'pre-hook')),
    ...ancestors.flatMap((owner) => hooks(owner, 'post-hook')),
  ];
  const scripts = [
    ...templates.flatMap((template) => {
      const { sql = template.rawCode, heldBack } = compiler.compile(template, { which: 'build' });
      return [sql, ...heldBack];
    }),
    ...compiler.compile(node).heldBack,
  ];
  return scripts
    .flatMap((script) => splitStatements(script, dialect))
    .map(({ text }) =>
      codeTokens(text, dialect)
        .map(({ value }) => value.toLowerCase())
        .join(' '),
    );
}

/** Whether one of the statements may bring a table, function or type of one of these names. */
export function mayDefine(statements: readonly string[], names: ReadonlySet<string>): boolean {
  return statements.some((statement) => {
    if (
      /^(?:create extension|load|attach|use|call|do|import|set (?:\w+ )?(?:search_path|path|schema))\b/.test(
        statement,
      )
    )
      return true;
    const created =
      /^create (?:\w+ ){0,4}?(?:table|view|function|macro|type|domain|schema|sequence|aggregate|collation) (?:if not exists )?(\S+(?: \. \S+)*)/.exec(
        statement,
      );
    return created?.[1]?.split(' . ').some((name) => names.has(name)) ?? false;
  });
}

export function changesColumns(statements: readonly string[]): boolean {
  return statements.some((statement) =>
    /^alter table .* (?:add (?!constraint|primary|foreign|unique|check)|rename (?!to )|type )/.test(
      statement,
    ),
  );
}

export function addsPrimaryKey(statements: readonly string[]): boolean {
  return statements.some((statement) => statement.includes(' primary key '));
}
