import { type AdapterFacts, adapterOf, type AdapterPython } from '../adapters';
import { Sandbox, type SandboxOptions } from '../warehouse/adapter/sandbox';

export interface AdapterOwner {
  /** Undefined while the adapter's Python cannot or may not run. */
  sandboxOptions(): SandboxOptions | undefined;
  /** Whether to load the adapter before any template needs it. */
  loadsEarly: boolean;
  onFacts(): void;
  onError(error: unknown): void;
}

/** The Python of one project's adapter, as of the last change that was not a keystroke. It never connects. */
export class InstalledAdapter {
  facts: AdapterFacts | undefined;
  private current: { key?: string; type?: string; sandbox?: Sandbox; described?: Promise<void> } = {};

  constructor(private readonly owner: AdapterOwner) {}

  readonly python: AdapterPython = {
    call: (adapterType, call, callback) => {
      const { type, sandbox } = this.current;
      if (sandbox && type === adapterType) return sandbox.call(call, callback);
      const message = "The adapter's Python runs only in a trusted workspace, with profiles.yml saved.";
      return { failure: { kind: 'setup', message } };
    },
    ready: () => this.current.sandbox?.prepare(),
  };

  /** Follows the profile, the project's settings and the installation. Settles when `facts` does. */
  async update(): Promise<void> {
    const options = this.owner.sandboxOptions();
    const key = options && JSON.stringify(options);
    if (key === this.current.key) return this.current.described;
    void this.current.sandbox?.close();
    const current: InstalledAdapter['current'] = options
      ? { key, type: options.profile.adapterType, sandbox: new Sandbox(options) }
      : {};
    this.current = current;
    const sandbox = adapterOf(current.type ?? '').isWrittenOut ? undefined : current.sandbox;
    if (this.owner.loadsEarly) void sandbox?.prepare();
    return (current.described = this.describe(sandbox, current));
  }

  async close(): Promise<void> {
    const { sandbox, described } = this.current;
    this.current = {};
    await Promise.all([sandbox?.close(), described]);
  }

  private async describe(sandbox: Sandbox | undefined, asked: InstalledAdapter['current']): Promise<void> {
    const facts = await sandbox?.describe().catch((error: unknown) => {
      if (this.current === asked) this.owner.onError(error);
      return undefined;
    });
    if (this.current !== asked || (!facts && !this.facts)) return;
    this.facts = facts;
    this.owner.onFacts();
  }
}
