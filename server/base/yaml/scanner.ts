import type { YamlScalar } from './tree';

export interface YamlFault {
  /** Never quotes the text, which may hold a password. */
  message: string;
  offset: number;
}

/** Reads white space and scalars by libyaml's rules, which are looser than the YAML specification's. */
export class Scanner {
  protected position: number;
  protected lineStart: number;
  /** The number of open brackets and braces. */
  protected flowDepth = 0;
  /** Whether a block's key or dash may start here. Where one may, a tab is not white space. */
  protected mayStartEntry = true;
  /** The earliest fault. Reading goes on after a fault, for the sake of half-typed files. */
  protected fault: YamlFault | undefined;
  protected faultCount = 0;

  constructor(
    protected text: string,
    start: number,
  ) {
    this.position = this.lineStart = start;
  }

  protected get column(): number {
    return this.position - this.lineStart;
  }

  protected get next(): string {
    return this.text.charAt(this.position);
  }

  protected fail(message: string, offset = this.position): void {
    this.faultCount++;
    if (!this.fault || offset < this.fault.offset) this.fault = { message, offset };
  }

  /** Whether the next character is this one, with white space or the end after it. */
  protected isAt(indicator: string): boolean {
    return this.next === indicator && this.isSpaceAt(this.position + 1);
  }

  protected isSpaceAt(offset: number): boolean {
    const code = this.text.charCodeAt(offset);
    return offset >= this.text.length || isBlank(code) || isBreak(code);
  }

  protected isAtDocumentEnd(): boolean {
    if (this.position >= this.text.length) return true;
    if (this.column > 0 || !this.isSpaceAt(this.position + 3)) return false;
    return this.text.startsWith('---', this.position) || this.text.startsWith('...', this.position);
  }

  /** Consumes what a sticky pattern matches here. */
  protected take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text);
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  protected skipSpace(): void {
    while (this.position < this.text.length) {
      const code = this.text.charCodeAt(this.position);
      if (code === TAB && this.mayStartEntry && this.flowDepth === 0) this.fail(TAB_INDENTS);
      if (isBlank(code) || (code === BYTE_ORDER_MARK && this.column === 0)) this.position++;
      else if (code === HASH) this.skipLine();
      else if (this.takeBreak()) this.mayStartEntry = true;
      else return;
    }
  }

  protected skipLine(): void {
    this.take(REST_OF_LINE);
  }

  /** The end of the lines below `offset` that are deeper than `indent`: an unclosed value stops there. */
  protected endOfIndented(offset: number, indent: number): number {
    const shallowLine = new RegExp(`\\r?\\n {0,${Math.max(indent, 0)}}[^\\s#]|$`, 'g');
    shallowLine.lastIndex = offset;
    return shallowLine.exec(this.text)?.index ?? this.text.length;
  }

  protected empty(offset: number): YamlScalar {
    return scalar('plain', '', offset, offset);
  }

  /** @param indent The column of the block around the scalar. Only deeper lines continue it. */
  protected plain(indent: number): YamlScalar {
    const { text, position: start } = this;
    let end = (this.position = this.endOfPlainLine());
    let value = text.slice(start, end);
    this.mayStartEntry = false;
    for (;;) {
      let breaks = '';
      for (
        let code = text.charCodeAt(end);
        isBlank(code) || isBreak(code);
        code = text.charCodeAt(this.position)
      ) {
        if (code === TAB && breaks && this.column <= indent) this.fail(TAB_INDENTS);
        if (isBlank(code)) this.position++;
        else breaks += this.takeBreak();
      }
      if (!breaks) break;
      this.mayStartEntry = true;
      if ((this.flowDepth === 0 && this.column <= indent) || this.next === '#' || this.isAtDocumentEnd())
        break;
      const lineEnd = this.endOfPlainLine();
      if (lineEnd === this.position) break;
      COLON.lastIndex = lineEnd;
      if (this.flowDepth === 0 && COLON.test(text)) {
        this.fail('a key cannot stand here: check its indentation, and the colon on the line above');
        break;
      }
      value += fold(breaks) + text.slice(this.position, lineEnd);
      this.position = end = lineEnd;
      this.mayStartEntry = false;
    }
    return scalar('plain', value, start, end);
  }

  protected quoted(indent: number): YamlScalar {
    const { text, position: open, next: quote } = this;
    const style = quote === '"' ? 'double' : 'single';
    const stops = style === 'double' ? /\\[^]|"/g : /''|'/g;
    stops.lastIndex = open + 1;
    let stop = stops.exec(text);
    while (stop && stop[0] !== quote) stop = stops.exec(text);
    const close = stop?.index ?? text.length;
    const raw = text.slice(open + 1, close);
    const lastBreak = endOfLastBreak(raw);
    this.mayStartEntry = false;
    // Text right after a quote on a later line shows that this quote opens another value.
    AFTER_VALUE.lastIndex = close + 1;
    if (!stop || (lastBreak > 0 && !AFTER_VALUE.test(text))) {
      this.fail('this quote is not closed', open);
      const written = text.slice(open + 1, Math.min(close, this.endOfIndented(open, indent))).trimEnd();
      this.position = open + 1 + written.length;
      return { ...scalar('plain', written, open + 1, this.position), outerStart: open };
    }
    if (lastBreak > 0) this.lineStart = open + 1 + lastBreak;
    if (lastBreak > 0 && DOCUMENT_MARKER.test(raw + quote)) this.fail('this quote is not closed', open);
    this.position = close + 1;
    const value = raw.replace(style === 'double' ? DOUBLE_QUOTED : SINGLE_QUOTED, (match, at: number) =>
      this.unquote(match, open + 1 + at),
    );
    return { ...scalar(style, value, open + 1, close), outerStart: open, outerEnd: close + 1 };
  }

  /** Text under `|` or `>`. */
  protected blockText(parentIndent: number): YamlScalar {
    const { text, position: outerStart } = this;
    const [header = ''] = this.take(/.(?:[-+][1-9]?|[1-9][-+]?)?/y) ?? [];
    let end = this.position;
    this.take(/[ \t]*/y);
    if (this.next !== '#' && !this.isSpaceAt(this.position))
      this.fail(`only a comment can follow '${header[0]}'`);
    this.skipLine();
    this.takeBreak();
    const start = this.position;
    const stated = Number(/\d/.exec(header)?.[0] ?? 0);
    let indent = stated ? Math.max(parentIndent, 0) + stated : Infinity;
    let deepest = Math.max(parentIndent + 1, 1);
    const takeBlankLines = (): string => {
      for (let breaks = ''; ;) {
        while (this.column < indent && this.next === ' ') this.position++;
        deepest = Math.max(deepest, this.column);
        if (this.column < indent && this.next === '\t') this.fail(TAB_INDENTS);
        if (!isBreak(text.charCodeAt(this.position))) return breaks;
        if (header.includes('+')) end = this.position;
        breaks += this.takeBreak();
      }
    };
    let blankLines = takeBlankLines();
    if (!stated) indent = deepest;
    let [value, lastBreak, wasIndented] = ['', '', false];
    while (this.column === indent && this.position < text.length) {
      const from = this.position;
      const isIndented = isBlank(text.charCodeAt(from));
      const folds = header[0] === '>' && lastBreak !== '' && !wasIndented && !isIndented;
      this.skipLine();
      end = this.position;
      value += (folds ? fold(lastBreak + blankLines) : lastBreak + blankLines) + text.slice(from, end);
      wasIndented = isIndented;
      lastBreak = this.takeBreak();
      blankLines = takeBlankLines();
    }
    if (!header.includes('-')) value += header.includes('+') ? lastBreak + blankLines : lastBreak;
    this.mayStartEntry = true;
    return { ...scalar('block', value, Math.min(start, end), end), outerStart };
  }

  /** Gives the line break as it stands in a value, or '' if none is next. */
  private takeBreak(): string {
    const { text, position } = this;
    const code = text.charCodeAt(position);
    if (!isBreak(code)) return '';
    this.lineStart = this.position += code === CR && text.charCodeAt(position + 1) === LF ? 2 : 1;
    return code > NEXT_LINE ? text.charAt(position) : '\n';
  }

  private endOfPlainLine(): number {
    const { text } = this;
    let end = this.position;
    for (let at = end; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (isBlank(code)) continue;
      if (isBreak(code) || (code === HASH && at > end) || (code === COLON_CODE && this.isSpaceAt(at + 1)))
        break;
      if (this.flowDepth > 0) {
        if (',[]{}'.includes(text.charAt(at))) break;
        if (code === COLON_CODE && ',?[]{}'.includes(text.charAt(at + 1)))
          this.fail("a space must follow ':'", at);
      }
      end = at + 1;
    }
    return end;
  }

  /** What a doubled quote, an escape or a run of white space stands for. */
  private unquote(match: string, offset: number): string {
    if (match === "''") return "'";
    const breaks = match.replace(/\r\n?|\x85/g, '\n').replace(/[^\n\u2028\u2029]/g, '');
    if (match[0] !== '\\') return breaks ? fold(breaks) : match;
    if (breaks) return breaks.slice(1);
    const code = match.length > 2 ? parseInt(match.slice(2), 16) : Infinity;
    const isCharacter = code < 0xd800 || (code > 0xdfff && code <= 0x10ffff);
    const character = isCharacter ? String.fromCodePoint(code) : ESCAPED[ESCAPES.indexOf(match.slice(1))];
    if (character === undefined)
      this.fail('this is no escape: double the backslash, or use single quotes', offset);
    return character ?? match;
  }
}

function scalar(style: YamlScalar['style'], value: string, start: number, end: number): YamlScalar {
  return { type: 'scalar', style, value, start, end, outerStart: start, outerEnd: end };
}

/** One line break reads as a space, and each further one as itself. */
function fold(breaks: string): string {
  return breaks[0] === '\n' ? breaks.slice(1) || ' ' : breaks;
}

function endOfLastBreak(text: string): number {
  let end = text.length;
  while (end > 0 && !isBreak(text.charCodeAt(end - 1))) end--;
  return end;
}

function isBlank(code: number): boolean {
  return code === SPACE || code === TAB;
}

function isBreak(code: number): boolean {
  return code === LF || code === CR || code === NEXT_LINE || code === 0x2028 || code === 0x2029;
}

const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const HASH = 35;
const COLON_CODE = 58;
const NEXT_LINE = 0x85;
const BYTE_ORDER_MARK = 0xfeff;
const TAB_INDENTS = 'a tab cannot indent: use spaces';

const BREAKS = '\\r\\n\\x85\\u2028\\u2029';
const SPACES = `[ \\t${BREAKS}]`;
const REST_OF_LINE = new RegExp(`[^${BREAKS}]*`, 'y');
const COLON = /[ \t]*:/y;
const AFTER_VALUE = new RegExp(`[ \\t]*(?:[#,:\\]}${BREAKS}]|$)`, 'y');
const DOCUMENT_MARKER = new RegExp(`[${BREAKS}](?:---|\\.\\.\\.)${SPACES}`);
/** A single space between words stands for itself, and is passed over for speed. */
const WHITE_SPACE = `${SPACES}{2,}|[${BREAKS}]`;
const SINGLE_QUOTED = new RegExp(`''|${WHITE_SPACE}`, 'g');
const DOUBLE_QUOTED = new RegExp(
  `\\\\(?:[${BREAKS}]${SPACES}*|x[\\da-fA-F]{2}|u[\\da-fA-F]{4}|U[\\da-fA-F]{8}|[^])|${WHITE_SPACE}`,
  'g',
);
const ESCAPES = [...'0abt\tnvfre "/\\N_LP'];
const ESCAPED = '\0\x07\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029';
