import { defaultConfig, draftNode, Memo, type Invocation, type Node, type Project } from '../project';
import type { WarehouseCache } from '../warehouse/cache';
import { Answers } from './answers';
import { Compilation } from './compileNode';
import type { CompileOptions, Compiled } from './types';

export const INLINE_FILE = '<inline>';

export interface AskingOptions extends CompileOptions {
  signal?: AbortSignal;
  /** Asks only for the answers that are missing or have expired. Never for SQL that is to be run. */
  reusesAnswers?: boolean;
}

/** Gives dbt's `compiled_code` for the nodes of a project. It never sends a statement that writes. */
export class Compiler {
  readonly answers: Answers;
  private readonly compiled = new WeakMap<Node, { memo: Memo<Compiled>; invocation: Invocation }>();

  constructor(
    readonly project: Project,
    cache: WarehouseCache,
  ) {
    this.answers = new Answers(cache);
  }

  /** For keystrokes: uses the answers that are known. With no options, an unchanged result is the same object. */
  compile(node: Node, options: CompileOptions = {}): Compiled {
    if (Object.values(options).some((value) => value !== undefined)) return this.render(node, options);
    let entry = this.compiled.get(node);
    if (!entry) {
      entry = { memo: new Memo(() => this.render(node, {})), invocation: this.answers.invocation };
      this.compiled.set(node, entry);
    }
    return entry.memo.get();
  }

  /** For a pass over the whole project, whose SQL would be too much to keep. */
  compileInPassing(node: Node): Compiled {
    return this.compiled.get(node)?.memo.get() ?? this.render(node, {});
  }

  /** For commands: asks the warehouse all that the template wants to know, whatever it has said before. */
  compileAsking(node: Node, options: AskingOptions = {}): Promise<Compiled> {
    return this.ask(node, options, false);
  }

  compileInline(sql: string, options: AskingOptions = {}): Promise<Compiled> {
    const { configuration } = this.project;
    const packageName = configuration.root.name;
    const name = 'inline_query';
    const identity = {
      id: `sql_operation.${packageName}.${name}`,
      packageName,
      name,
      fqn: [packageName, name],
    };
    const place = {
      file: INLINE_FILE,
      path: INLINE_FILE,
      originalFilePath: INLINE_FILE,
      rawCode: sql,
      codeOffset: 0,
    };
    const node = draftNode(
      configuration,
      { ...identity, ...place, resourceType: 'analysis' },
      defaultConfig(configuration, 'analysis'),
    );
    return this.ask(node, options, true);
  }

  /** After a build, or anything else that changes the warehouse. */
  forgetAnswers(): void {
    this.answers.forget();
  }

  private render(node: Node, options: CompileOptions): Compiled {
    const { answers } = this;
    return new Compilation(this.project.indexes, answers.known(), answers.invocation, options).compile(node);
  }

  private async ask(node: Node, options: AskingOptions, isInline: boolean): Promise<Compiled> {
    const { answers } = this;
    const { indexes } = this.project;
    const compiled = await answers.asking(
      (link) => new Compilation(indexes, link, answers.invocation, options, isInline).compile(node),
      options.signal,
      answers.cache.freshness(!options.reusesAnswers),
    );
    // The questions may hold the time, so keystrokes find these answers only on the same clock.
    const entry = this.compiled.get(node);
    if (entry && entry.invocation !== answers.invocation) {
      entry.invocation = answers.invocation;
      entry.memo.invalidate();
    }
    return compiled;
  }
}
