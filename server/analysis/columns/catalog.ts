import pLimit from 'p-limit';
import type { Node, Project } from '../../project';
import { relativesOf } from '../../project/relatives';
import {
  type Answer,
  type Freshness,
  type Question,
  type WarehouseCache,
  WarehouseError,
} from '../../warehouse';
import { columnsIn, columnsQuestion, type TableColumn } from '../../warehouse/tableColumns';
import { committedColumns, usableCatalog } from './catalogFile';

/** The columns of the warehouse's tables, as the cache has them. It asks only when told to. */
export class Catalog {
  constructor(
    private readonly project: Project,
    private readonly cache: WarehouseCache,
  ) {}

  /** What the warehouse has said, or else what the committed catalog says of a source. */
  columnsOf(node: Node): readonly TableColumn[] | undefined {
    return this.liveColumnsOf(node) ?? committedColumns(this.project, node);
  }

  /** Undefined until asked, and for a table that is not there. A memo that reads this follows the answer. */
  liveColumnsOf(node: Node): readonly TableColumn[] | undefined {
    const question = this.questionOf(node);
    const answer = question && this.cache.known(question);
    if (!answer) return undefined;
    const columns = columnsByAnswer.get(answer) ?? columnsIn(answer);
    columnsByAnswer.set(answer, columns);
    return columns.length > 0 ? columns : undefined;
  }

  /** Asks about these tables, and again about the sources above them. Says whether anything new was learnt. */
  read(nodes: readonly Node[], signal?: AbortSignal): Promise<boolean> {
    const isFresh = this.cache.freshness();
    return this.ask([...nodes, ...this.knownSources(nodes, isFresh)], isFresh, signal);
  }

  /** Asks again for the expired answers that a claim of a missing column in this node may rest on. */
  async confirm(node: Node, isFresh: Freshness, signal?: AbortSignal): Promise<boolean> {
    return this.ask(this.knownSources([node], isFresh), isFresh, signal);
  }

  /** Only a source's list of columns comes from the warehouse, and a `*` carries it any distance down. */
  private knownSources(nodes: readonly Node[], isFresh: Freshness): Node[] {
    const mayBeOutdated =
      this.cache.hasExpired(isFresh) || (usableCatalog(this.project) && this.cache.canAsk);
    if (!mayBeOutdated) return [];
    return [...nodes, ...relativesOf(this.project, nodes, 'upstream')].filter(
      (node) => node.resourceType === 'source' && this.columnsOf(node),
    );
  }

  /** Makes sure of a fresh answer about each table. Rejects if the warehouse cannot be reached. */
  async require(nodes: readonly Node[], isFresh: Freshness, signal?: AbortSignal): Promise<void> {
    const questions = nodes.flatMap((node) => this.questionOf(node) ?? []);
    const asked = await pLimit(CONCURRENT_QUESTIONS).map(questions, (question) =>
      this.cache.ask(question, isFresh, signal).catch((error: unknown) => ({ error })),
    );
    const failure = asked.find((outcome) => outcome !== undefined);
    if (failure) throw failure.error;
  }

  /** A warehouse that cannot be reached is no fault here: the columns are then unknown. */
  private async ask(nodes: readonly Node[], isFresh: Freshness, signal?: AbortSignal): Promise<boolean> {
    const before = nodes.map((node) => this.columnsOf(node));
    await this.require(nodes, isFresh, signal).catch((error: unknown) => {
      if (!(error instanceof WarehouseError)) throw error;
    });
    return nodes.some((node, index) => this.columnsOf(node) !== before[index]);
  }

  private questionOf(node: Node): Question | undefined {
    return columnsQuestion(this.project.configuration.adapter, node);
  }
}

const CONCURRENT_QUESTIONS = 4;
const columnsByAnswer = new WeakMap<Answer, readonly TableColumn[]>();
