import { type Compiled, type CompileOptions, isStillRendering } from '../../compile';
import { AnswerLink } from '../../compile/answers';
import { Compilation } from '../../compile/compileNode';
import { RENDER_BUDGET_MS } from '../../compile/scheduler';
import { JinjaError } from '../../jinja';
import type { Node } from '../../project';
import type { QueryResult } from '../../warehouse';
import { isQuery } from '../../warehouse/prepare';
import type { Analysis } from '../analysis';
import { type Inquiry, Pending, Unchecked } from './inquiry';

export interface Rendered extends Compiled {
  sql: string;
  /** The template read rows of the warehouse, which a build may change first. */
  readsData: boolean;
}

/** A node's SQL as `dbt build` compiles it. The template may ask about tables, but starts no query of their rows. */
export function render(analysis: Analysis, inquiry: Inquiry, node: Node, given: CompileOptions): Rendered {
  const { compiler, project } = analysis;
  const options = { ...given, which: 'build' };
  let compiled = compiler.compile(node, options);
  if (isStillRendering(compiled.problem)) throw new Pending();
  const link = new MetadataLink(inquiry);
  if (compiled.asksWarehouse) {
    const compilation = new Compilation(project.indexes, link, compiler.answers.invocation, options);
    try {
      compiled = compiler.scheduler.limit(RENDER_BUDGET_MS, () => compilation.compile(node));
    } catch (error) {
      if (error instanceof JinjaError) throw new Unchecked('its template is too slow to render');
      throw error;
    }
  }
  if (link.lacksData) throw new Unchecked('its template queries rows that are not at hand');
  if (compiled.sql === undefined) throw new Unchecked('it does not compile');
  return { ...compiled, sql: compiled.sql, readsData: link.readsData };
}

/** Has questions about tables asked. For a query of rows, it takes only an answer that is already there. */
class MetadataLink extends AnswerLink {
  readsData = false;
  lacksData = false;

  constructor(private readonly inquiry: Inquiry) {
    super((question) => (this.isOfRows ? inquiry.cache.known(question) : inquiry.answer(question)));
  }

  private isOfRows = false;

  /** The adapter's own look-ups come with a label. */
  override read(sql: string, label?: string): QueryResult | undefined {
    const { adapter, cache } = this.inquiry;
    const isOwnQuery = label === undefined && isQuery(sql, adapter.dialect);
    this.isOfRows = isOwnQuery && !/\binformation_schema\b/i.test(sql);
    try {
      const result = super.read(sql, label);
      this.readsData ||= isOwnQuery;
      // A parent that is not built yet gives no rows, and is in no list of tables.
      this.lacksData ||= isOwnQuery && !result?.rows.length;
      return result;
    } finally {
      this.lacksData ||= isOwnQuery && cache.known({ sql })?.refusal !== undefined;
      this.isOfRows = false;
    }
  }
}
