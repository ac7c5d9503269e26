import type * as vscode from 'vscode';
import { holdsSecret } from '../../server/protocol/secrets';

const KEY_PREFIX = 'operations.arguments.v1:';

export type Answer = [name: string, yaml: string];

/** The last arguments of each operation, in the workspace's state. It keeps no secrets. */
export class RememberedArguments {
  constructor(private readonly storage: Pick<vscode.Memento, 'keys' | 'get' | 'update'>) {}

  of(root: string, macroId: string): Map<string, string> {
    return new Map(keepable(this.storage.get(`${KEY_PREFIX}${root}:${macroId}`)));
  }

  async remember(root: string, macroId: string, answers: readonly Answer[]): Promise<void> {
    await this.storage.update(`${KEY_PREFIX}${root}:${macroId}`, keepable(answers));
  }

  /** Earlier releases knew fewer names as secret, and stored the others. */
  async forgetSecrets(): Promise<void> {
    for (const key of this.storage.keys().filter((each) => each.startsWith(KEY_PREFIX))) {
      const stored = this.storage.get(key);
      const kept = keepable(stored);
      if (JSON.stringify(kept) !== JSON.stringify(stored)) await this.storage.update(key, kept);
    }
  }
}

function keepable(answers: unknown): Answer[] {
  return Array.isArray(answers) ? answers.filter(isAnswer).filter((answer) => !holdsSecret(...answer)) : [];
}

function isAnswer(value: unknown): value is Answer {
  return Array.isArray(value) && value.length === 2 && value.every((part) => typeof part === 'string');
}
