import { groupBy, type Node } from '../../project';
import {
  columnsNamed,
  findColumn,
  type Input,
  type Range,
  type Relation,
  ROWS,
  sameName,
  type Value,
} from '../../sql';
import type { ColumnGraph } from './graph';
import type { NodeLineage } from './resolve';
import type { ColumnEdge, ColumnId, ColumnTrace, EdgeKind, TracedColumn } from './types';

/** A column, or with none a node's rows. */
type Point = ColumnEdge['from'];

interface Step {
  to: Point;
  kind: EdgeKind;
  /** Absent for the step between a node's rows and its own columns. */
  edge?: ColumnEdge;
}

export class Tracer {
  private readonly edges = new Map<string, ColumnEdge>();
  private readonly unknowns = new Map<string, ColumnTrace['unknowns'][number]>();
  private readonly lineages = new Map<string, NodeLineage | undefined>();
  private readonly readers = new Map<string, NodeLineage[]>();
  private readonly expressions = new Map<Range, string>();

  /** @param stopsAtFilters Follows values only: where one filters a node, that edge is given and not followed. */
  constructor(
    private readonly graph: ColumnGraph,
    private readonly stopsAtFilters = false,
  ) {}

  async trace({ node, column }: ColumnId): Promise<ColumnTrace> {
    const [listed] = columnsNamed((await this.graph.lineageOf(node))?.columns ?? [], column);
    const start = { node, column: listed?.name ?? column };
    const upstream = await this.walk(start, (point) => this.stepsUp(point));
    const downstream = await this.walk(start, (point) => this.stepsDown(point));
    return { upstream, downstream, edges: [...this.edges.values()], unknowns: [...this.unknowns.values()] };
  }

  /** Where a value's data starts: the columns that nothing else goes into. Filters are left out. */
  async origins(
    value: Value,
    reader: string,
  ): Promise<{ columns: TracedColumn[]; unknowns: ColumnTrace['unknowns'] }> {
    const isData = (step: Step): boolean => step.kind !== 'filter';
    const start: Point = { node: '' };
    const ends = new Set<string>();
    const reached = await this.walk(start, async (point) => {
      const steps = point === start ? this.stepsInto(value, { node: reader }) : await this.stepsUp(point);
      if (!steps.some(isData)) ends.add(keyOf(point));
      return steps.filter(isData);
    });
    return {
      columns: reached.filter((column) => ends.has(keyOf(column))),
      unknowns: [...this.unknowns.values()],
    };
  }

  /** All copies first, then what is derived, then filters, so that each point is met by its best path. */
  private async walk(start: Point, stepsFrom: (point: Point) => Promise<Step[]>): Promise<TracedColumn[]> {
    const queues: Record<EdgeKind, Point[]> = { copy: [start], derived: [], filter: [] };
    const seen = new Set<string>();
    const reached: TracedColumn[] = [];
    for (const [rank, kind] of KINDS.entries()) {
      if (kind === 'filter' && this.stopsAtFilters) break;
      for (const point of queues[kind]) {
        if (seen.size === seen.add(keyOf(point)).size) continue;
        if (this.graph.pacer.isDue) await this.graph.pacer.pause();
        if (point !== start && point.column !== undefined)
          reached.push({ node: point.node, column: point.column, kind });
        for (const step of await stepsFrom(point)) {
          const { edge } = step;
          if (edge) this.edges.set(`${keyOf(edge.from)}\0${keyOf(edge.to)}\0${edge.kind}`, edge);
          queues[KINDS.indexOf(step.kind) > rank ? step.kind : kind].push(step.to);
        }
      }
    }
    return reached;
  }

  private async lineageOf(id: string): Promise<NodeLineage | undefined> {
    return this.lineages.set(id, await this.graph.lineageOf(id)).get(id);
  }

  private async stepsUp(point: Point): Promise<Step[]> {
    const lineage = this.lineages.get(point.node) ?? (await this.lineageOf(point.node));
    if (!lineage?.query) return [];
    const { built } = lineage.query;
    if (point.column !== undefined) {
      const value = findColumn(built, point.column)?.column.value;
      const steps = value ? this.stepsInto(value, point, lineage) : [];
      if (!value)
        this.note(point, [
          { code: 'missing', reason: `${this.graph.labelOf(point.node)} has no column "${point.column}".` },
        ]);
      return [...steps, { to: { node: point.node }, kind: 'filter' }];
    }
    const rows = built.tables.map((table): Input => ({ table, column: ROWS, kind: 'filter' }));
    return this.stepsInto({ ...built.filters, inputs: [...built.filters.inputs, ...rows] }, point, lineage);
  }

  private stepsInto(value: Value, to: Point, lineage?: NodeLineage): Step[] {
    this.note(to, value.unknowns);
    // What an incremental model reads of itself came from its other inputs, on an earlier run.
    const inputs = value.inputs.filter((input) => input.table !== to.node);
    return inputs.map((input) => {
      const edge = this.edgeOf(input, to, lineage);
      // The rows that a count reads depend on the parent's columns only through its filters.
      return { to: edge.from, kind: input.column === ROWS ? 'filter' : input.kind, edge };
    });
  }

  private async stepsDown(point: Point): Promise<Step[]> {
    const lineage = this.lineages.get(point.node) ?? (await this.lineageOf(point.node));
    if (!lineage) return [];
    const readers = this.readers.get(point.node) ?? (await this.readersOf(lineage.node));
    const { node, column } = point;
    if (column !== undefined) return readers.flatMap((reader) => this.usesIn(reader, { node, column }));
    const own = lineage.columns.map(({ name }): Step => ({ to: { node, column: name }, kind: 'filter' }));
    const rows = readers
      .filter((reader) => reader.query?.built.tables.includes(node))
      .map((reader): Step => {
        const to = { node: reader.node.id };
        return { to, kind: 'filter', edge: { from: point, to, kind: 'filter' } };
      });
    return [...own, ...rows];
  }

  /** Tests are left out. Also notes the readers' columns that a `*` over this node makes unknown. */
  private async readersOf(node: Node): Promise<NodeLineage[]> {
    const readers = (await this.graph.readersOf(node)).filter((each) => each.node.resourceType !== 'test');
    this.readers.set(node.id, readers);
    for (const reader of readers) {
      for (const { name, value } of reader.query?.built.columns ?? []) {
        const unknowns = value.unknowns.filter(({ table }) => table === node.id);
        this.note({ node: reader.node.id, column: name }, unknowns);
      }
    }
    return readers;
  }

  private usesIn(reader: NodeLineage, used: ColumnId): Step[] {
    if (!reader.query) return [];
    const { ambiguous, built } = reader.query;
    const node = reader.node.id;
    const isUsed = (input: Input): boolean =>
      input.table === used.node && sameName(input.column, used.column);
    const passedOn = built.unlisted.flatMap((part) => {
      const column = part.column(used.column);
      const inputs = column?.value.inputs.filter(isUsed) ?? [];
      const mayHoldIt = part.why.code === 'unreadable' || inputs.length > 0;
      if (mayHoldIt && column?.table === undefined) this.note({ node }, [part.why]);
      return column?.table === used.node ? inputs.map((input) => ({ input, column: column.name })) : [];
    });
    for (const { value } of columnsNamed(ambiguous, used.column)) this.note({ node }, value.unknowns);
    return [...(usesOf(built).get(keyOf(used)) ?? []), ...passedOn].map(({ input, column }) => {
      const to = column === undefined ? { node } : { node, column };
      return { to, kind: input.kind, edge: this.edgeOf(input, to, reader) };
    });
  }

  private edgeOf(input: Input, to: Point, reader: NodeLineage | undefined): ColumnEdge {
    const { table: node, column, kind, expression: range } = input;
    const sql = reader?.compiled?.sql;
    if (range && sql && !this.expressions.has(range))
      this.expressions.set(range, shortened(this.graph.project.redact(sql.slice(range.start, range.end))));
    return {
      from: column === ROWS ? { node } : { node, column },
      to,
      kind,
      expression: range && this.expressions.get(range),
    };
  }

  private note(point: Point, unknowns: Value['unknowns']): void {
    for (const { code, reason } of unknowns)
      this.unknowns.set(`${keyOf(point)}\0${reason}`, { ...point, code, reason });
  }
}

const MAX_EXPRESSION_LENGTH = 500;
const KINDS = ['copy', 'derived', 'filter'] as const;

const usesByRelation = new WeakMap<Relation, Map<string, { input: Input; column?: string }[]>>();

/** For each column of a parent, the columns of a relation that it goes into. No column: the relation's rows. */
function usesOf(relation: Relation): ReadonlyMap<string, { input: Input; column?: string }[]> {
  const uses =
    usesByRelation.get(relation) ??
    groupBy(
      [
        ...relation.columns.filter(({ name }) => name !== ''),
        { name: undefined, value: relation.filters },
      ].flatMap(({ name, value }) => value.inputs.map((input) => ({ input, column: name }))),
      ({ input }) => keyOf({ node: input.table, column: input.column }),
    );
  usesByRelation.set(relation, uses);
  return uses;
}

function shortened(expression: string): string {
  const line = expression.replaceAll(/\s+/g, ' ');
  return line.length > MAX_EXPRESSION_LENGTH ? `${line.slice(0, MAX_EXPRESSION_LENGTH)}…` : line;
}

function keyOf({ node, column }: Point): string {
  return column === undefined ? node : `${node}\0${column.toLowerCase()}`;
}
