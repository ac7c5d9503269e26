import * as l10n from '@vscode/l10n';
import type { KeyPath } from '../../project';
import type { DeprecationFix } from './types';

export function renamed(from: KeyPath, name: string, keepsManifest: boolean): DeprecationFix {
  return { title: l10n.t("Change to '{0}'", name), moves: [{ from, to: [name] }], keepsManifest };
}

export function movedUnder(from: KeyPath, into: readonly string[], keepsManifest: boolean): DeprecationFix {
  const key = String(from.at(-1));
  const title = l10n.t("Move '{0}' under '{1}'", key, into.join('.'));
  return { title, moves: [{ from, to: [...into, key] }], keepsManifest };
}
