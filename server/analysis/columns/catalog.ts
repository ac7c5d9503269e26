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

/** The columns of the warehouse's tables, as the cache has them. It asks only when told to. */
export class Catalog {
  constructor(
    private readonly project: Project,
    private readonly cache: WarehouseCache,
  ) {}

  /** Undefined until asked, and for a table that is not there. A memo that reads this follows the answer. */
  columnsOf(node: Node): readonly TableColumn[] | undefined {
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
    if (!this.cache.hasExpired(isFresh)) return [];
    return [...nodes, ...relativesOf(this.project, nodes, 'upstream')].filter(
      (node) => node.resourceType === 'source' && this.columnsOf(node),
    );
  }

  /** A warehouse that cannot be reached is no fault here: the columns are then unknown. */
  private async ask(nodes: readonly Node[], isFresh: Freshness, signal?: AbortSignal): Promise<boolean> {
    const before = nodes.map((node) => this.columnsOf(node));
    const queue = nodes.flatMap((node) => this.questionOf(node) ?? []);
    const work = async (): Promise<void> => {
      for (let question = queue.shift(); question; question = queue.shift()) {
        await this.cache.ask(question, isFresh, signal).catch((error: unknown) => {
          if (!(error instanceof WarehouseError)) throw error;
        });
      }
    };
    await Promise.all(Array.from({ length: CONCURRENT_QUESTIONS }, work));
    return nodes.some((node, index) => this.columnsOf(node) !== before[index]);
  }

  private questionOf(node: Node): Question | undefined {
    return columnsQuestion(this.project.configuration.adapter, node);
  }
}

const CONCURRENT_QUESTIONS = 4;
const columnsByAnswer = new WeakMap<Answer, readonly TableColumn[]>();
