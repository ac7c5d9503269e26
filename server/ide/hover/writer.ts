import { basename, relative } from 'node:path';
import { repr, str, type Value } from '../../jinja';
import { isInside, mapScalars, type Project, type Span } from '../../project';
import { code, codeBlock, escaped } from '../markdown';

/** How the editor opens a place. Lines count from 0. */
export type Locate = (span: Span) => { uri: string; line: number };

const MAX_TEXT_LENGTH = 1000;
const MAX_VALUE_LENGTH = 100;
const MAX_LINES = 20;

/**
 * Turns a project's text into Markdown. Secrets are redacted first, since an escaped or truncated one would
 * no longer match.
 */
export class Writer {
  constructor(
    readonly project: Project,
    private readonly locate: Locate,
  ) {}

  text(text: string | undefined, maxLength = MAX_TEXT_LENGTH): string {
    return escaped(shortened(this.project.redact(text ?? ''), maxLength)).replaceAll(/^[ \t]+/gm, '');
  }

  code(text: string, maxLength = MAX_VALUE_LENGTH): string {
    return code(shortened(this.project.redact(text).trim().replaceAll(/\s+/g, ' '), maxLength));
  }

  block(text: string): string {
    return codeBlock(shortened(this.project.redact(text), MAX_LINES * MAX_VALUE_LENGTH * 2), MAX_LINES);
  }

  /** Shows a value as Python's `repr` does. */
  value(value: Value): string {
    return this.code(shownValue(this.project, value));
  }

  /** Like `value`, with a higher length limit. */
  literal(value: Value): string {
    return this.code(shownValue(this.project, value), MAX_TEXT_LENGTH);
  }

  /** Shows a value as it would be rendered into the SQL. */
  output(value: Value): string {
    const text = str(masked(this.project, value));
    return text.trim() === '' ? code("''") : this.block(text);
  }

  /** A link to a span. The default label is its file and line. */
  link(span: Span, label?: string): string {
    const { uri, line } = this.locate(span);
    const { root } = this.project;
    const path = isInside(span.file, root) ? relative(root, span.file).replaceAll('\\', '/') : '';
    // Only a package's dbt_project.yml needs its folder to be told from the project's.
    const name = path.endsWith('/dbt_project.yml')
      ? path.split('/').slice(-2).join('/')
      : basename(span.file);
    const target = uri.replaceAll('(', '%28').replaceAll(')', '%29');
    return `[${this.text(label ?? `${name}:${line + 1}`)}](${target}#L${line + 1})`;
  }
}

export function shownValue(project: Project, value: Value): string {
  return shortened(project.redact(repr(masked(project, value))), MAX_TEXT_LENGTH);
}

/** A column that is empty in every row is left out. */
export function table(header: string[], rows: string[][]): string {
  const used = header.map((_, index) => rows.some((row) => row[index]));
  const line = (cells: string[]): string => {
    const kept = cells.filter((_, index) => used[index]);
    return `| ${kept.map((cell) => cell.replaceAll(/\s+/g, ' ').replaceAll(/\\?\|/g, '\\|')).join(' | ')} |`;
  };
  return rows.length === 0 ? '' : [header, header.map(() => ':--'), ...rows].map(line).join('\n');
}

export function paragraphs(parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

function masked(project: Project, value: Value): Value {
  return mapScalars(value, (scalar) => (typeof scalar === 'string' ? project.redact(scalar) : scalar));
}

function shortened(text: string, maxLength: number): string {
  return text.length > maxLength
    ? `${text
        .slice(0, maxLength)
        .toWellFormed()
        .replace(/\uFFFD$/, '')}…`
    : text;
}
