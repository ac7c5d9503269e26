import type { Span } from '../../project';
import type { KeyMove } from '../yamlMoves';

export interface Deprecation {
  /** dbt's name for its event, by which `warn_error_options` silences it. */
  event: string;
  message: string;
  span: Span;
  fix?: DeprecationFix;
}

export interface DeprecationFix {
  title: string;
  moves: readonly KeyMove[];
  /** dbt makes the same nodes of the project afterwards, so Fix All may apply it unseen. */
  keepsManifest: boolean;
}
