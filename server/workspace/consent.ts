import { adapterOf } from '../adapters';
import type { Profile } from '../project';
import type { ConsentReason } from '../protocol/status';
import type { Settings } from './settings';

export interface ConsentOwner {
  /** Undefined where no consent is needed, or there is nothing to connect to. */
  profile(): Profile | undefined;
  autoConnect(): Settings['autoConnect'];
  onChange(): void;
}

/** Whether opening a file or typing may connect. An answer holds for one target as it is written, until the window closes. */
export class Consent {
  private readonly answers = new Map<string, boolean>();

  constructor(private readonly owner: ConsentOwner) {}

  /** Undefined when background work may connect. */
  neededFor(): ConsentReason | undefined {
    const profile = this.owner.profile();
    if (!profile) return undefined;
    const [reason, setting] = [reasonOf(profile), this.owner.autoConnect()];
    const isAutomatic = setting === undefined ? reason === undefined : setting === 'always';
    return (this.answers.get(JSON.stringify(profile)) ?? isAutomatic) ? undefined : (reason ?? 'chosen');
  }

  give(): void {
    this.answer(true);
  }

  withdraw(): void {
    this.answer(false);
  }

  /** A build has woken the warehouse. Its sign-in was dbt's own, so ours would be a second prompt. */
  noteBuilt(): void {
    const isPaid = ['compute', 'bytes'].includes(this.neededFor() ?? '');
    const isUndecided = !this.answers.has(JSON.stringify(this.owner.profile()));
    if (isPaid && isUndecided && !this.owner.autoConnect() && !this.mayPrompt()) this.give();
  }

  /** A sign-in that failed or was dismissed must not come back with the next keystroke. */
  noteFailure(): void {
    if (this.mayPrompt()) this.withdraw();
  }

  private mayPrompt(): boolean {
    const profile = this.owner.profile();
    return Boolean(profile && adapterOf(profile.adapterType).signIn?.(profile.credentials));
  }

  private answer(isGiven: boolean): void {
    const [profile, before] = [this.owner.profile(), this.neededFor()];
    if (profile) this.answers.set(JSON.stringify(profile), isGiven);
    if (this.neededFor() !== before) this.owner.onChange();
  }
}

function reasonOf({ adapterType, credentials }: Profile): ConsentReason | undefined {
  const { costOfQueries, signIn, embedded, isVerified } = adapterOf(adapterType);
  const cost = costOfQueries?.(credentials);
  if (cost) return cost;
  if (signIn?.(credentials)) return 'sign-in';
  if (embedded?.holdsUntilExit && embedded.locksFile(credentials)) return 'lock';
  return isVerified ? undefined : 'unknown';
}
