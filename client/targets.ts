import type * as vscode from 'vscode';

const TARGETS_KEY = 'headwater.targets.v1';

type Storage = { workspaceState: Pick<vscode.Memento, 'get' | 'update'> };

/** The target last chosen for each project, by its URI. */
export function rememberedTargets({ workspaceState }: Storage): Record<string, string> | undefined {
  return workspaceState.get(TARGETS_KEY);
}

export async function rememberTarget(storage: Storage, projectUri: string, target: string): Promise<void> {
  await storage.workspaceState.update(TARGETS_KEY, { ...rememberedTargets(storage), [projectUri]: target });
}
