import { homedir } from 'node:os';
import path from 'node:path';
import type { DeferSettings } from '../analysis/defer';
import type { RunSettings } from '../runs/host';

/** The choices for the projects of one workspace folder. Paths are absolute. */
export interface Settings extends DeferSettings, RunSettings {
  /** The text of `--vars`. */
  vars?: string;
  profilesDir?: string;
  envFile?: string;
  /** Whether to connect before the user asks. Unset: only where that costs nothing and needs no sign-in. */
  autoConnect?: 'always' | 'never';
  /** The codes of the diagnostics that are not shown. */
  ignoredDiagnostics: readonly string[];
  /** False keeps the editor from having the warehouse analyse SQL. */
  warehouseChecks?: false;
}

export const defaultSettings: Settings = {
  extraArguments: [],
  ignoredDiagnostics: [],
  protectedTargets: ['prod', 'production'],
};

/** Reads an editor's `headwater` section. A value of the wrong type counts as unset. */
export function readSettings(section: unknown, folder: string): Settings {
  const values: Record<string, unknown> = { ...(typeof section === 'object' ? section : {}) };
  return {
    dbtPath: readCommand(values.dbtPath, folder),
    vars: readVars(values.vars),
    extraArguments: readStrings(values.extraArguments) ?? defaultSettings.extraArguments,
    profilesDir: readPath(values.profilesDir, folder),
    envFile: readPath(values.envFile, folder),
    protectedTargets: readStrings(values.protectedTargets) ?? defaultSettings.protectedTargets,
    ignoredDiagnostics: readStrings(values.ignoredDiagnostics) ?? [],
    warehouseChecks: values.warehouseChecks === false ? false : undefined,
    autoConnect:
      values.autoConnect === 'always' || values.autoConnect === 'never' ? values.autoConnect : undefined,
    deferState: readPath(values.deferState, folder),
    favorState: values.favorState === true || undefined,
    excludeFromFingerprints: readStrings(values.excludeFromFingerprints),
    formatter:
      values.formatter === 'sqlfmt' || values.formatter === 'sqlfluff' ? values.formatter : undefined,
  };
}

/** A bare name is left for the search of PATH. */
function readCommand(value: unknown, folder: string): string | undefined {
  return typeof value === 'string' && /^\w[\w.-]*$/.test(value) ? value : readPath(value, folder);
}

function readPath(value: unknown, folder: string): string | undefined {
  if (typeof value !== 'string' || value.trim() === '') return undefined;
  const expanded = value.replace(/^~(?=$|[\\/])/, homedir).replaceAll('${workspaceFolder}', () => folder);
  return path.resolve(folder, expanded);
}

function readVars(value: unknown): string | undefined {
  if (typeof value === 'string') return value.trim() || undefined;
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return undefined;
  return JSON.stringify(value);
}

function readStrings(value: unknown): string[] | undefined {
  return Array.isArray(value) ? value.map(String) : undefined;
}
