import * as l10n from '@vscode/l10n';
import type { DbtEvent, DbtOutcome } from '../../dbt';
import type { BuildFailure } from './failures';

/** An event as dbt prints it in a terminal, but in the user's own time zone. */
export function terminalLine(event: Exclude<DbtEvent, { kind: 'node' }>): string {
  switch (event.kind) {
    case 'queued':
      return styled(DIM, l10n.t("Waiting for this project's earlier dbt run to end…"));
    case 'started':
      return styled(DIM, `> ${commandLine(event.args)}`);
    case 'output': {
      const time = new Date(event.at).toTimeString().slice(0, 'HH:MM:SS'.length);
      return event.text === '' ? '' : `${styled(DIM, time)}  ${coloursOnly(event.text)}`;
    }
  }
}

/** What dbt's own output does not say. */
export function closingLines(
  outcome: DbtOutcome,
  failures: readonly BuildFailure[],
  errors: readonly string[],
): string[] {
  const hints = new Set(failures.flatMap((failure) => failure.hint ?? []));
  const unprinted = outcome.status === 'killed' || outcome.status === 'cancelled' ? outcome.errors : [];
  return [
    ...[...unprinted, ...errors].map((error) => styled(RED, coloursOnly(error))),
    ...[...hints].map((hint) => styled(YELLOW, `Hint: ${hint}`)),
    ...(outcome.status === 'cancelled' ? [styled(YELLOW, l10n.t('Cancelled.'))] : []),
  ];
}

/** For reading and copying only: dbt is started without a shell. The project's folders would be noise. */
export function commandLine(args: readonly string[]): string {
  const shown = args.filter((arg) => !/^--(project|profiles)-dir=/.test(arg));
  const quoted = (arg: string): string =>
    /^[\w+:=.,/@-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`;
  return ['dbt', ...shown].map(quoted).join(' ');
}

export const DIM = 2;
export const RED = 31;
export const GREEN = 32;
export const YELLOW = 33;

export function styled(style: number, text: string): string {
  return `\x1b[${style}m${text}\x1b[0m`;
}

/** Errors quote the warehouse's data, which must not drive the terminal. */
export function coloursOnly(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]/gu, (control, offset: number) =>
    control === '\x1b' && /^\[[\d;]*m/.test(text.slice(offset + 1, offset + 16)) ? control : '',
  );
}
