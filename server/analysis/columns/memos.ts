import { isDeepStrictEqual } from 'node:util';
import type { StoredResults } from '../../base/cache/results';
import { AsyncMemoMap, Memo, MemoMap, sameItems } from '../../base/memo';
import type { Node } from '../../project';
import type { Analysis } from '../analysis';
import { type NodeInputs, parentsOf, readInputs } from './inputs';
import type { NodeLineage, ResolvedNode } from './resolve';
import type { NodeTable } from './tables';
import type { NodeColumns } from './types';

/** The results that all requests share. `ColumnGraph` says how each is computed. */
export class ColumnMemos {
  readonly nodes = new MemoMap((id) => this.analysis.project.node(id));
  readonly informedInputs = new AsyncMemoMap<Memo<NodeInputs>>();
  /** An incremental model's branch that `inputs` does not take, and a generic test's SQL. */
  readonly otherInputs = new AsyncMemoMap<Memo<NodeInputs>>();
  readonly otherLineages = new AsyncMemoMap<NodeLineage>();
  /** The branch that `inputs` takes, if that is the incremental one, with the columns of `this`. */
  readonly incrementalLineages = new AsyncMemoMap<NodeLineage>();
  readonly ownTables = new AsyncMemoMap<NodeTable | undefined>();
  /** An unchanged table stays the same object, so an edit that keeps a node's columns stops there. */
  readonly tables = new AsyncMemoMap<NodeTable>({ same: isDeepStrictEqual });
  readonly lineages = new AsyncMemoMap<NodeLineage>();
  /** Syntax trees and scopes are too large to keep for every node. */
  readonly resolved = new AsyncMemoMap<ResolvedNode>({ capacity: 8 });
  readonly columns = new AsyncMemoMap<NodeColumns>({ same: isDeepStrictEqual });
  readonly storedCase = new AsyncMemoMap<NodeColumns['columns']>({ same: isDeepStrictEqual });
  readonly preloaded = new WeakSet<NodeInputs>();
  private readonly byNode = new WeakMap<Node, NodeMemos>();

  /** `tables`, for later processes. They are in use once `Columns.loadStored` has been called. */
  readonly storedTables: StoredResults<NodeTable>;

  constructor(private readonly analysis: Analysis) {
    this.storedTables = analysis.project.cache.results('tables');
  }

  has(node: Node): boolean {
    return this.byNode.has(node);
  }

  of(node: Node): NodeMemos {
    const memos = this.byNode.get(node) ?? {
      inputs: new Memo(() => readInputs(this.analysis, node), isDeepStrictEqual),
      parents: new Memo(() => parentsOf(this.analysis.project, node), sameItems),
    };
    this.byNode.set(node, memos);
    return memos;
  }
}

interface NodeMemos {
  inputs: Memo<NodeInputs>;
  parents: Memo<readonly Node[]>;
}
