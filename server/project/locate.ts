import type { Files } from '../base/files';
import { RecentMemoMap } from '../base/memo';
import { listOf, pairAt, pairsOf, parseYamlFile, valueAt, type YamlNode } from '../base/yaml';
import type { Place, Span, YamlPlace } from './types';

export function below(place: YamlPlace, ...steps: (string | number)[]): YamlPlace {
  return { file: place.file, path: [...place.path, ...steps] };
}

const KEPT_TREES = 50;

/** Finds the offsets of YAML entries, which the index does not keep. */
export class Locator {
  private readonly trees = new RecentMemoMap(
    (file) => parseYamlFile(this.files.read(file) ?? '').root,
    KEPT_TREES,
  );

  constructor(private readonly files: Files) {}

  /** A key for an entry of a mapping; for an item of a list, its name. A missing step stops short. */
  locate(place: Place): Span {
    if (!('path' in place)) return place;
    let node = this.trees.get(place.file);
    let key: YamlNode | undefined;
    for (const step of place.path) {
      const pair = pairAt(node, step);
      const next = pair?.value ?? (typeof step === 'number' ? listOf(node)[step] : undefined);
      if (!next) break;
      [node, key] = [next, pair?.key];
    }
    const { start, end } = key ?? labelOf(node);
    return { file: place.file, start, end };
  }
}

function labelOf(node: YamlNode): YamlNode {
  const [item] = listOf(node);
  return item ? labelOf(item) : (valueAt(node, 'name') ?? pairsOf(node)[0]?.key ?? node);
}
