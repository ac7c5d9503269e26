/** Enough of Python's syntax to list what a module defines. Nothing is run, so it needs no trust. */
import type { Span } from '../../project';

export interface PythonModule {
  file: string;
  classes: Map<string, PythonClass>;
  /** Each imported name, with its module (which may start with dots) and its name there. */
  imports: Map<string, { module: string; name: string }>;
  /** The source of what is assigned to each top-level name. */
  constants: Map<string, string>;
}

export interface PythonClass {
  name: string;
  module: PythonModule;
  bases: string[];
  members: Map<string, PythonMember>;
}

export interface PythonMember {
  name: string;
  owner: PythonClass;
  span: Span;
  decorators: string[];
  /** Absent for a field or a property. Without `self`. */
  parameters?: { name: string; defaultSource?: string }[];
  /** The annotation of a field, or of what a method returns. */
  type?: string;
  docstring?: string;
  /** The statements of a method, or the value of a field. */
  body: string[];
}

export function outlinePython(file: string, text: string): PythonModule {
  const module: PythonModule = { file, classes: new Map(), imports: new Map(), constants: new Map() };
  let owner: PythonClass | undefined;
  let member: PythonMember | undefined;
  let memberIndent = 0;
  let decorators: string[] = [];
  for (const { code, start, indent } of statementsOf(text)) {
    if (indent === 0) owner = member = undefined;
    if (!owner) {
      owner = readTopLevel(module, code, indent);
      memberIndent = 0;
    } else if (indent > (memberIndent ||= indent)) {
      const docstring = member?.body.length === 0 ? /^r?("""|''')([^]*)\1$/.exec(code)?.[2] : undefined;
      if (member && docstring !== undefined) member.docstring = docstring.trim();
      else member?.body.push(code);
    } else if (code.startsWith('@')) {
      decorators.push(/[\w.]+/.exec(code)?.[0] ?? '');
    } else {
      member = readMember(owner, code, start, decorators);
      decorators = [];
      // An overload is replaced by the definition that follows it; a setter leaves its property alone.
      if (member && !member.decorators.some((name) => name.endsWith('.setter')))
        owner.members.set(member.name, member);
    }
  }
  return module;
}

const STRING = String.raw`("""|''')(?:\\[^]|[^\\])*?\1|(["'])(?:\\[^]|(?!\2)[^\\\n])*\2`;
const TOKEN = new RegExp(String.raw`${STRING}|#.*|\\\r?\n|[()[\]{},\n]|$`, 'g');

/** Logical lines, with their comments blanked. */
function statementsOf(text: string): { code: string; start: number; indent: number }[] {
  const clean = text.replace(TOKEN, (token) => (token.startsWith('#') ? ' '.repeat(token.length) : token));
  return split(clean, '\n').flatMap(({ part, start }) => {
    const indent = part.search(/\S/);
    return indent < 0 ? [] : [{ code: part.trim(), start: start + indent, indent }];
  });
}

/** Splits at each separator outside brackets and strings, and stops at an unmatched closing bracket. */
function split(text: string, separator: string): { part: string; start: number }[] {
  const parts = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.length === 1) depth += Number('([{'.includes(token)) - Number(')]}'.includes(token));
    if (depth > 0 || (depth === 0 && token !== separator && token !== '')) continue;
    parts.push({ part: text.slice(start, index), start });
    start = index + 1;
    if (depth < 0) break;
  }
  return parts;
}

/** An import counts even under an `if` or a `try`. */
function readTopLevel(module: PythonModule, code: string, indent: number): PythonClass | undefined {
  const [, from, names = ''] = /^from\s+([\w.]+)\s+import\b([^]*)/.exec(code) ?? [];
  for (const [, name = '', alias = name] of names.matchAll(/(\w+)(?:\s+as\s+(\w+))?/g))
    module.imports.set(alias, { module: from ?? '', name });
  if (indent > 0) return undefined;
  const [, constant, value = ''] = /^(\w+)\s*(?::[^=]+)?=([^]*)/.exec(code) ?? [];
  if (constant) module.constants.set(constant, value.trim());
  const [, name, list = ''] = /^class\s+(\w+)\s*(?:\(([^]*))?/.exec(code) ?? [];
  if (!name) return undefined;
  const bases = split(list, ',').flatMap(({ part }) => /^\s*(\w+)\s*(?:\[|$)/.exec(part)?.[1] ?? []);
  const defined = { name, module, bases, members: new Map() };
  module.classes.set(name, defined);
  return defined;
}

function readMember(
  owner: PythonClass,
  code: string,
  start: number,
  decorators: string[],
): PythonMember | undefined {
  const named = (name: string, at: number): Omit<PythonMember, 'body'> => {
    const span = { file: owner.module.file, start: start + at, end: start + at + name.length };
    return { name, owner, span, decorators };
  };
  const [head, keyword = '', method = ''] = /^((?:async\s+)?def\s+)(\w+)\s*\(/.exec(code) ?? [];
  if (!head) {
    const [, field, type, value] = /^(\w+)\s*(?=[:=])(?::([^=]+))?(?:=([^]*))?/.exec(code) ?? [];
    return field ? { ...named(field, 0), type: type?.trim(), body: value ? [value.trim()] : [] } : undefined;
  }
  const parameters = split(code.slice(head.length), ',').flatMap(({ part }) => {
    const [, name, defaultSource] = /^\s*(\*{0,2}\w+)[^=]*(?:=([^]*))?/.exec(part) ?? [];
    return name && name !== 'self' && name !== 'cls' ? [{ name, defaultSource: defaultSource?.trim() }] : [];
  });
  const isProperty = decorators.some((name) => name.endsWith('property'));
  const type = /\)\s*->([^:]+):/.exec(code)?.[1]?.trim().replaceAll(/\s+/g, ' ');
  return {
    ...named(method, keyword.length),
    parameters: isProperty ? undefined : parameters,
    type,
    body: [],
  };
}
