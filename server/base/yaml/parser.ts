import { PROJECT_LIMITS } from '../limits';
import { Scanner, type YamlFault } from './scanner';
import { type Anchor, endOfNode, startOfNode, type YamlList, type YamlMap, type YamlNode } from './tree';

export interface YamlDocument {
  /** With a fault, as much as could be made out. */
  root: YamlNode;
  fault: YamlFault | undefined;
}

/** Accepts what libyaml, dbt's reader, accepts. It never throws. */
export function parseYaml(text: string, start = text.startsWith('\ufeff') ? 1 : 0): YamlDocument {
  return new Parser(text, start).document();
}

/** dbt trims a project's files before it reads them, so the first key is at column 0 wherever it stands. */
export function parseYamlFile(text: string): YamlDocument {
  return parseYaml(text, text.length - text.trimStart().length);
}

export const CORE_TAGS = 'tag:yaml.org,2002:';

type Properties = Pick<YamlNode, 'anchor' | 'tag'> & { end: number };

class Parser extends Scanner {
  private readonly anchors = new Map<string, Anchor>();
  private readonly tagPrefixes = new Map<string, string>();
  private depth = 0;
  /** Set on the first reading of a bracket, which stops at a fault because the bracket may be unclosed. */
  private faultsBeforeFlow = Infinity;

  document(): YamlDocument {
    const unprintable = this.text.search(UNPRINTABLE);
    if (unprintable >= 0) this.fail('control characters are not allowed', unprintable);
    const hasDirectives = this.directives();
    const hasMarker = this.takeMarker('---');
    if (!hasMarker && (hasDirectives || (this.next !== '' && this.isAtDocumentEnd())))
      this.fail("expected '---'");
    const root = this.blockNode(-1, this.position);
    while (this.takeMarker('...')) this.skipSpace();
    if (this.next !== '') this.fail(this.isAtDocumentEnd() ? 'a file may hold only one document' : MISPLACED);
    return { root, fault: this.fault };
  }

  private directives(): boolean {
    const seen = new Set<string>();
    for (this.skipSpace(); this.column === 0 && this.next === '%'; this.skipSpace()) {
      const [match, handle = '', prefix = ''] = this.take(DIRECTIVE) ?? [];
      if (!match || seen.has(handle)) this.fail('this directive is not valid');
      seen.add(handle);
      this.tagPrefixes.set(handle, prefix);
      this.skipLine();
    }
    return seen.size > 0;
  }

  private takeMarker(marker: string): boolean {
    if (!this.text.startsWith(marker, this.position) || !this.isAtDocumentEnd()) return false;
    this.position += marker.length;
    this.mayStartEntry = false;
    return true;
  }

  /**
   * A node outside brackets. Like every method that reads a node, it also skips the space after it.
   * @param indent The column of the block around it.
   * @param emptyAt Where the node is if nothing is written.
   * @param isInMapping A list may stand at its key's own column.
   * @param above An anchor or a tag on an earlier line.
   */
  private blockNode(indent: number, emptyAt: number, isInMapping = false, above?: Properties): YamlNode {
    this.skipSpace();
    const { column, lineStart, position: start, mayStartEntry, faultCount } = this;
    const isDash = this.isAt('-');
    const mayBeLevel = isDash ? isInMapping : this.next === '|' || this.next === '>';
    if (column < indent + (mayBeLevel ? 0 : 1) || this.isAtDocumentEnd())
      return this.adorn(this.empty(emptyAt), above);
    if (mayStartEntry && isDash) return this.adorn(this.blockList(column, indent), above);
    if (mayStartEntry && this.isAt('?')) return this.adorn(this.blockMap(column, indent, start), above);

    const own = this.properties();
    const both = own && this.lineStart !== lineStart ? this.join(above, own) : undefined;
    if (both && this.faultCount === faultCount) return this.blockNode(indent, both.end, isInMapping, both);
    const node = this.content(indent, own);
    // A word with keys below it is a key whose colon is not typed yet.
    const lacksColon =
      this.faultCount > faultCount && node.type === 'scalar' && this.column >= column && this.mayStartEntry;
    if (!mayStartEntry || !(this.isAtColon(start, lineStart) || (lacksColon && !this.isAtDocumentEnd())))
      return this.adorn(node, this.join(above, own));
    return this.adorn(this.blockMap(column, indent, start, this.adorn(node, own)), above);
  }

  private blockList(indent: number, parentIndent: number): YamlNode {
    const { position: start } = this;
    if (!this.descend()) return this.empty(start);
    const list: YamlList = { type: 'list', start, end: start, items: [], indent, dashes: [] };
    while (this.continuesBlock(indent, parentIndent)) {
      const isDash = this.isAt('-');
      if (!isDash && this.column === parentIndent) break;
      if (!isDash) this.fail("expected '-', as in the items above");
      const dash = this.position;
      if (isDash) this.position++;
      const item = this.blockNode(isDash ? indent : this.column - 1, this.position);
      list.dashes.push(dash);
      list.items.push(item);
      list.end = endOfNode(item);
    }
    this.depth--;
    return list;
  }

  private blockMap(indent: number, parentIndent: number, start: number, firstKey?: YamlNode): YamlNode {
    if (!this.descend()) return this.empty(start);
    const map: YamlMap = { type: 'map', start, end: start, pairs: [], indent };
    const add = (key: YamlNode, hasColon: boolean): void => {
      const value = hasColon ? this.blockNode(indent, ++this.position, true) : this.empty(endOfNode(key));
      map.pairs.push({ key, value });
      map.end = endOfNode(value);
    };
    const addSimple = (key: YamlNode, hasColon: boolean): void => {
      if (hasColon) this.mayStartEntry = false;
      else this.fail("expected ':' after this key", startOfNode(key));
      if (hasColon) add(key, true);
      else map.pairs.push({ key, value: this.blockNode(indent, (map.end = endOfNode(key)), true) });
    };
    if (firstKey) addSimple(firstKey, this.isAt(':') && !this.mayStartEntry);
    while (this.continuesBlock(indent, parentIndent)) {
      const { position, lineStart } = this;
      if (this.isAt('?')) {
        const key = this.blockNode(indent, ++this.position, true);
        add(key, this.isAt(':') && this.column === indent && this.mayStartEntry);
      } else if (this.isAt('-')) {
        this.fail('expected a key, not an item of a list');
        map.pairs.push({ key: this.empty(position), value: this.blockList(this.column, indent) });
      } else {
        const own = this.properties();
        const key = this.adorn(this.content(indent, own), own);
        addSimple(key, this.isAtColon(position, lineStart));
      }
    }
    this.depth--;
    return map;
  }

  /** Whether another entry follows. One at a wrong column counts, and text left over on a line is skipped. */
  private continuesBlock(indent: number, parentIndent: number): boolean {
    if (this.faultCount > MOST_FAULTS) this.position = this.text.length;
    while (!this.mayStartEntry && this.next !== '') {
      this.fail(this.isAt(':') ? "a value that holds ': ' needs quotes" : 'unexpected text after a value');
      this.skipLine();
      this.skipSpace();
    }
    if (this.isAtDocumentEnd() || (this.column < indent && this.column <= parentIndent)) return false;
    if (this.column !== indent) this.fail(MISPLACED);
    return true;
  }

  /** A key with no `?` before it must be on one line with its colon, and short. */
  private isAtColon(keyStart: number, keyLine: number): boolean {
    const isColon = this.flowDepth > 0 ? this.next === ':' : this.isAt(':');
    return isColon && this.lineStart === keyLine && this.position - keyStart <= LONGEST_KEY;
  }

  /** A scalar, an alias, or what stands in brackets or braces. */
  private content(indent: number, own: Properties | undefined): YamlNode {
    const { next, position: start } = this;
    const isInFlow = this.flowDepth > 0;
    let node: YamlNode;
    if (next === '"' || next === "'") node = this.quoted(indent);
    else if (next === '[' || next === '{') node = isInFlow ? this.flow(indent) : this.outermostFlow(indent);
    else if (next === '*') node = this.alias();
    else if ((next === '|' || next === '>') && !isInFlow) node = this.blockText(indent);
    else if (this.isAtPlain()) node = this.plain(indent);
    else {
      if (own) return this.empty(own.end);
      this.fail(next === '' ? 'expected a value' : `a value cannot start with '${next}' here`);
      if (!isInFlow) this.skipLine();
      node = this.empty(start);
    }
    this.skipSpace();
    return node;
  }

  private isAtPlain(): boolean {
    const { next } = this;
    if (this.isAtDocumentEnd()) return false;
    if (!'-?:,[]{}&!|>%@`'.includes(next)) return true;
    return (
      (next === '-' || (this.flowDepth === 0 && '?:'.includes(next))) && !this.isSpaceAt(this.position + 1)
    );
  }

  /** An unclosed bracket would swallow the rest of the file, so one with a fault keeps only its own lines. */
  private outermostFlow(indent: number): YamlNode {
    const { text, position, lineStart, faultCount } = this;
    this.faultsBeforeFlow = faultCount;
    let node = this.flow(indent);
    this.faultsBeforeFlow = Infinity;
    if (this.faultCount === faultCount) return node;
    const { fault } = this;
    this.text = text.slice(0, this.endOfIndented(position, indent));
    [this.position, this.lineStart] = [position, lineStart];
    node = this.flow(indent);
    [this.text, this.fault] = [text, fault];
    return node;
  }

  private flow(indent: number): YamlNode {
    const { position: start } = this;
    if (!this.descend()) return this.empty(start);
    const closer = this.next === '[' ? ']' : '}';
    const node: YamlList | YamlMap =
      closer === ']'
        ? { type: 'list', start, end: start, items: [], indent: undefined, dashes: [] }
        : { type: 'map', start, end: start, pairs: [], indent: undefined };
    this.flowDepth++;
    this.position++;
    for (
      this.skipSpace();
      this.next !== closer && this.faultCount <= this.faultsBeforeFlow;
      this.skipSpace()
    ) {
      if (this.next === '') {
        this.fail(`this '${this.text[start]}' is not closed`, start);
        break;
      }
      const { position } = this;
      this.flowEntry(node, indent);
      if (this.next !== ',' && this.next !== closer && this.next !== '')
        this.fail(`expected ',' or '${closer}'`);
      if (this.next === ',' || this.position === position) this.position++;
    }
    if (this.next === closer) this.position++;
    node.end = this.position;
    this.mayStartEntry = false;
    this.flowDepth--;
    this.depth--;
    return node;
  }

  private flowEntry(parent: YamlList | YamlMap, indent: number): void {
    const { position: start, lineStart } = this;
    const isExplicit = this.text[start] === '?';
    const key = isExplicit ? this.flowNodeAfterIndicator(indent) : this.flowNode(indent);
    // In a list, libyaml drops a comma or a colon that follows a `?` with no key.
    if (isExplicit && parent.type === 'list' && key.end === start + 1 && this.take(/[,:]/y)) this.skipSpace();
    const hasColon = isExplicit ? this.next === ':' : this.isAtColon(start, lineStart);
    if (parent.type === 'list' && !hasColon && !isExplicit) return void parent.items.push(key);
    const value = hasColon ? this.flowNodeAfterIndicator(indent) : this.empty(endOfNode(key));
    if (parent.type === 'map') parent.pairs.push({ key, value });
    else
      parent.items.push({
        type: 'map',
        start,
        end: endOfNode(value),
        pairs: [{ key, value }],
        indent: undefined,
      });
  }

  private flowNodeAfterIndicator(indent: number): YamlNode {
    const emptyAt = ++this.position;
    this.skipSpace();
    return ',:]}'.includes(this.next) ? this.empty(emptyAt) : this.flowNode(indent);
  }

  private flowNode(indent: number): YamlNode {
    const own = this.properties();
    return this.adorn(this.content(indent, own), own);
  }

  private alias(): YamlNode {
    const { position: start } = this;
    const name = this.anchorName();
    const target = this.anchors.get(name) ?? { name, isUsed: true };
    if (!this.anchors.has(name)) this.fail('this alias names no anchor above it', start);
    target.isUsed = true;
    return { type: 'alias', start, end: this.position, target };
  }

  private anchorName(): string {
    const [, name = ''] = this.take(/.([\w-]*)/y) ?? [];
    if (!name || !(this.isSpaceAt(this.position) || '?:,]}%@`'.includes(this.next)))
      this.fail("the name of an anchor or alias may hold only letters, digits, '-' and '_'");
    this.mayStartEntry = false;
    return name;
  }

  /** An anchor and a tag. Outside brackets, only those on this line. */
  private properties(): Properties | undefined {
    const { lineStart } = this;
    let found: Properties | undefined;
    while ((this.next === '&' || this.next === '!') && (this.flowDepth > 0 || this.lineStart === lineStart)) {
      const one = this.next === '&' ? { anchor: this.anchor() } : { tag: this.tag() };
      found = this.join(found, { ...one, end: this.position });
      this.skipSpace();
    }
    return found;
  }

  private anchor(): Anchor {
    const { position } = this;
    const anchor = { name: this.anchorName(), isUsed: false };
    if (this.anchors.has(anchor.name)) this.fail('another anchor has this name', position);
    this.anchors.set(anchor.name, anchor);
    return anchor;
  }

  private tag(): string {
    const { position } = this;
    const [, verbatim, handle = '!', suffix = ''] = this.take(TAG) ?? [];
    const prefix = this.tagPrefixes.get(handle) ?? { '!': '!', '!!': CORE_TAGS }[handle];
    const isEnded = this.isSpaceAt(this.position) || (this.flowDepth > 0 && this.next === ',');
    if (!isEnded || prefix === undefined || (handle !== '!' && !suffix))
      this.fail('this tag is not valid', position);
    this.mayStartEntry = false;
    return verbatim ?? (suffix ? prefix + suffix : '!');
  }

  private join(first: Properties | undefined, second: Properties | undefined): Properties | undefined {
    if (!first || !second) return first ?? second;
    if ((first.anchor && second.anchor) || (first.tag && second.tag))
      this.fail('a value may have one anchor and one tag', second.end);
    return { ...first, ...second };
  }

  private adorn(node: YamlNode, properties: Properties | undefined): YamlNode {
    if (!properties) return node;
    if (node.type === 'alias') this.fail('an alias cannot have an anchor or a tag', node.start);
    else if (properties.anchor) properties.anchor.node = node;
    return Object.assign(node, { anchor: properties.anchor, tag: properties.tag });
  }

  /** Gives up on the rest of the text when it nests too deep. */
  private descend(): boolean {
    if (this.depth < PROJECT_LIMITS.yamlDepth) return ++this.depth > 0;
    this.fail(`its nesting is deeper than the limit of ${PROJECT_LIMITS.yamlDepth} levels`);
    this.position = this.text.length;
    return false;
  }
}

/** Past this many, reading on would cost time and make out little. */
const MOST_FAULTS = 1000;
const LONGEST_KEY = 1024;
const MISPLACED = 'this line is not indented like those that it belongs with';
const UNPRINTABLE = /[^\t\n\r -~\x85\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const URI = "\\w\\-;/?:@&=+$.%!~*'()";
const TAG = new RegExp(`!<([${URI},[\\]]+)>|(![\\w-]*!|!)([${URI}]*)`, 'y');
const DIRECTIVE = new RegExp(
  `%(?:YAML[ \\t]+1\\.[12]|TAG[ \\t]+(![\\w-]*!|!)[ \\t]+([${URI},[\\]]+))[ \\t]*(?=[#\\r\\n\\x85\\u2028\\u2029]|$)`,
  'y',
);
