import { basename, relative } from 'node:path';
import { repr, str, type Value } from '../../jinja';
import { isInside, mapScalars, type Project, type Span } from '../../project';
import { code, codeBlock, escaped } from '../markdown';

/** How the editor opens a place. Lines count from 0. */
export type Locate = (span: Span) => { uri: string; line: number };

const LONGEST_TEXT = 1000;
const LONGEST_VALUE = 100;
const MOST_LINES = 20;

/** Turns a project's text into Markdown. Secrets go first, as escaping or shortening one would hide it from a later search. */
export class Writer {
  constructor(
    readonly project: Project,
    private readonly locate: Locate,
  ) {}

  text(text: string | undefined, longest = LONGEST_TEXT): string {
    return escaped(shortened(this.project.redact(text ?? ''), longest)).replaceAll(/^[ \t]+/gm, '');
  }

  code(text: string, longest = LONGEST_VALUE): string {
    return code(shortened(this.project.redact(text).trim().replaceAll(/\s+/g, ' '), longest));
  }

  block(text: string): string {
    return codeBlock(shortened(this.project.redact(text), MOST_LINES * LONGEST_VALUE * 2), MOST_LINES);
  }

  /** As Python would show it. */
  value(value: Value): string {
    return this.code(shownValue(this.project, value));
  }

  /** The same, for a value that has the room. */
  literal(value: Value): string {
    return this.code(shownValue(this.project, value), LONGEST_TEXT);
  }

  /** As it would go into the SQL. */
  output(value: Value): string {
    const text = str(masked(this.project, value));
    return text.trim() === '' ? code("''") : this.block(text);
  }

  /** Labelled with its file and line, unless there is a label. */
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
  return shortened(project.redact(repr(masked(project, value))), LONGEST_TEXT);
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

function shortened(text: string, longest: number): string {
  return text.length > longest
    ? `${text
        .slice(0, longest)
        .toWellFormed()
        .replace(/\uFFFD$/, '')}…`
    : text;
}
