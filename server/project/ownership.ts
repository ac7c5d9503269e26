import { isInside, type Package, type Project } from '.';

/** The root project, and the local packages that are linked into it and edited in place. */
export function isEditable(project: Project, owner: Package | undefined): boolean {
  if (owner?.kind !== 'installed') return owner?.kind === 'root';
  return !isInside(owner.root, installFolderOf(project));
}

export function isInEditablePackage(project: Project, item: { packageName: string }): boolean {
  return isEditable(project, project.configuration.package(item.packageName));
}

/** Whether `dbt deps` would overwrite the file, or it is part of dbt itself. */
export function isInstalledFile(project: Project, file: string): boolean {
  return project.packages().some((owner) => isInside(file, owner.root) && !isEditable(project, owner));
}

function installFolderOf({ configuration, files }: Project): string {
  let folder = installFolders.get(configuration);
  if (!folder) installFolders.set(configuration, (folder = files.real(configuration.installFolder)));
  return folder;
}

const installFolders = new WeakMap<object, string>();
