import type { Span } from '../../project';
import type { Writer } from '../hover/writer';
import type { Entity } from '../semantics/entity';

export interface Choice {
  label: string;
  kind:
    Entity['kind'] | 'model' | 'source' | 'table' | 'var' | 'doc' | 'column' | 'key' | 'value' | 'keyword';
  /** Follows the label, as a macro's parameters do. */
  suffix?: string;
  /** Where it is from, or its value. */
  note?: string;
  /** What is inserted, if not the label. */
  text?: string;
  /** The inserted text with tab stops, for an editor that supports snippets. */
  snippet?: string;
  /** What the editor should open once it is inserted. */
  opens?: 'suggestions' | 'signature';
  /** Lower comes first. */
  rank?: number;
  isDisabled?: boolean;
  /** Markdown, made only for the choice that the user looks at. */
  describe?(write: Writer): string | undefined;
}

export interface Completions {
  /** What a choice replaces. */
  span: Span;
  choices: Choice[];
}
