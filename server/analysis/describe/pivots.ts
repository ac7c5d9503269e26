import type { Code } from '../../sql';

/** A pivot that lists no values scans its input for them, even to be described. */
export function pivotsOnData(code: Code): boolean {
  return code.tokens.some((_, index) => {
    if (!['pivot', 'pivot_wider'].includes(code.word(index))) return false;
    const isClause = code.word(index + 1) === '(' && code.word(code.after(index + 1)) !== 'on';
    let [isInKeys, isListed] = [false, false];
    for (
      let at = index + (isClause ? 2 : 1);
      at < code.tokens.length && !code.isCloser(at);
      at = code.after(at)
    ) {
      const word = code.word(at);
      if (word === (isClause ? 'for' : 'on')) isInKeys = true;
      // A column or a CTE may be named `pivot`.
      else if (!isInKeys && !isClause && ['from', 'join', 'select'].includes(word)) return false;
      else if (isInKeys && word === 'in') {
        if (['select', 'from', 'with', 'any'].includes(code.word(at + 2))) return true;
        isListed = true;
      } else if (isInKeys && [',', 'using', 'group', 'order', 'limit'].includes(word)) {
        if (!isListed || word !== ',') break;
        isListed = false;
      }
    }
    return isInKeys && !isListed;
  });
}
