import { createContext, Script, type Context } from 'node:vm';
import { valueError } from '../errors';
import {
  checkItemCount,
  countWork,
  MAX_REGEX_MILLISECONDS,
  overLimit,
  WORK_BETWEEN_REPORTS,
} from '../limits';
import { REGEX_FLAGS, translateRegex, type Translation } from './regex-translation';

export type SearchMode = 'search' | 'match' | 'fullmatch';

/** Below this many steps in the worst case, a search runs without the cost of a watchdog. */
const HARMLESS_STEPS = 1e7;

export class RegexEngine {
  readonly translation: Translation;
  private readonly compiled = new Map<SearchMode, RegExp>();

  constructor(
    private readonly pattern: string,
    flags: number,
  ) {
    this.translation = translateRegex(pattern, flags);
    this.regex('search');
  }

  /** Up to `most` matches from the offset `start`, in UTF-16 code units. */
  find(text: string, mode: SearchMode, most: number, start = 0): RegExpExecArray[] {
    const regex = this.regex(mode);
    const search = (): RegExpExecArray[] => {
      const matches: RegExpExecArray[] = [];
      regex.lastIndex = start;
      while (matches.length < most) {
        const match = regex.exec(text);
        if (!match) break;
        checkItemCount(matches.push(match));
        if (match[0] === '') regex.lastIndex += (text.codePointAt(regex.lastIndex) ?? 0) > 0xffff ? 2 : 1;
      }
      return matches;
    };
    const worstCase = (text.length + 2) ** (this.translation.repetitions + 1);
    return worstCase < HARMLESS_STEPS ? search() : withTimeLimit(search);
  }

  private regex(mode: SearchMode): RegExp {
    const { source, flags } = this.translation;
    try {
      const options = `du${mode === 'search' ? 'g' : 'y'}${flags & REGEX_FLAGS.i ? 'i' : ''}`;
      const regex =
        this.compiled.get(mode) ?? new RegExp(mode === 'fullmatch' ? `(?:${source})$` : source, options);
      this.compiled.set(mode, regex);
      return regex;
    } catch (error) {
      const reason = String(error).split(': ').at(-1);
      throw valueError(`Invalid regular expression '${this.pattern}': ${reason}`);
    }
  }
}

/** A match cannot report its progress, so a short try tells the host that it is a long one. */
const FIRST_TRY_MS = 100;

let watchdog: { script: Script; context: Context } | undefined;

/** A script's timeout is the only way that Node has to stop a running match. The script is this fixed text. */
function withTimeLimit<Result>(task: () => Result): Result {
  const { script, context } = (watchdog ??= { script: new Script('task()'), context: createContext() });
  countWork(WORK_BETWEEN_REPORTS);
  context.task = task;
  try {
    for (const timeout of [FIRST_TRY_MS, MAX_REGEX_MILLISECONDS]) {
      try {
        return script.runInContext(context, { timeout }) as Result;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      }
      countWork(Infinity);
    }
    throw overLimit('A regular expression', MAX_REGEX_MILLISECONDS, 'ms');
  } finally {
    context.task = undefined;
  }
}
