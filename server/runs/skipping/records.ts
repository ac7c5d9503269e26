import fs from 'node:fs/promises';
import path from 'node:path';
import { digestOf } from './fingerprint';

/** What a node was built from, and what came out. Every value is a digest. */
export interface BuildRecord {
  sql: string;
  hooks: string;
  config: string;
  environment: string;
  /** The fingerprint of each parent, by unique id. */
  inputs: Record<string, string>;
  output: string;
}

/** One file for each node and target, so that damage is local and two windows do not overwrite each other. */
export class BuildRecords {
  private readonly folder: string;

  constructor(
    storageDir: string,
    private readonly target: string | undefined,
  ) {
    this.folder = path.join(storageDir, 'skipping');
  }

  /** Undefined when there is none, or it is damaged or of another format. */
  async read(nodeId: string): Promise<BuildRecord | undefined> {
    try {
      const { formatVersion, record, check } = JSON.parse(
        await fs.readFile(this.fileOf(nodeId), 'utf8'),
      ) as Stored;
      return formatVersion === FORMAT_VERSION && check === digestOf(record) ? record : undefined;
    } catch {
      return undefined;
    }
  }

  async write(nodeId: string, record: BuildRecord): Promise<void> {
    const stored: Stored = { formatVersion: FORMAT_VERSION, record, check: digestOf(record) };
    await fs.mkdir(this.folder, { recursive: true });
    await fs.writeFile(this.fileOf(nodeId), JSON.stringify(stored));
  }

  /** Ignores a failure to delete, since the record is still correct for the build that it describes. */
  async forget(nodeId: string): Promise<void> {
    await fs.rm(this.fileOf(nodeId), { force: true }).catch(() => undefined);
  }

  private fileOf(nodeId: string): string {
    return path.join(this.folder, `${digestOf([this.target, nodeId])}.json`);
  }
}

interface Stored {
  formatVersion: number;
  record: BuildRecord;
  check: string;
}

/** Raise this when a fingerprint query, or what makes a node safe to skip, changes. */
const FORMAT_VERSION = 1;
