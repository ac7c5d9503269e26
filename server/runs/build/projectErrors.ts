import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { type Project, PROJECT_FILE, type Span } from '../../project';
import { lineSpan } from '../../project/spans';
import type { BuildJob } from '../../protocol/build';

/** A driver's failure to connect, in plain words. Undefined for any other message. */
export function connectionError(message: string): string | undefined {
  const { host, port, cause = '' } = readConnectionError(message);
  if (host === undefined) return undefined;
  // urllib3 nests the system's own words inside several exceptions.
  const reason = /\[(?:Errno -?\d+|WinError \d+|SSL[^\]]*)\] ([^"'()]+)|(timed out)/.exec(cause);
  return l10n.t(
    "dbt could not connect to {0}: {1}. Check the target's settings, and that its server is running.",
    port ? `${host}:${port}` : host,
    (reason?.[1] ?? reason?.[2] ?? cause).trim().replace(/\.$/, ''),
  );
}

/** A model may also fail to reach another server, as through a foreign table, and that is no fault of the target. */
export function isTargetUnreachable({ configuration }: Project, message: string): boolean {
  const { host, port } = readConnectionError(message);
  const own = configuration.profile.credentials;
  return host?.toLowerCase() === String(own.host).toLowerCase() && (!port || port === String(own.port));
}

function readConnectionError(message: string): Partial<Record<'host' | 'port' | 'cause', string>> {
  return CONNECTION_ERRORS.map((pattern) => pattern.exec(message)).find(Boolean)?.groups ?? {};
}

/** The place of an error that belongs to no node. */
export function spanOfProjectError(project: Project, job: BuildJob, message: string): Span {
  const { profile, fatalProblem } = project.configuration;
  if (connectionError(message)) {
    const field = /refused/.test(message)
      ? ['port']
      : /resolve|translate|not known/.test(message)
        ? ['host']
        : [];
    const target = job.target ?? profile.targetName;
    return project.locate({ file: profile.file, path: [profile.name, 'outputs', target, ...field] });
  }
  const named = spanOfMissingVariable(project, message) ?? spanInNamedFile(project, message);
  if (named) return named;
  const projectFile = path.join(project.root, PROJECT_FILE);
  if (message.includes('package with the name')) return project.locate({ file: projectFile, path: ['name'] });
  if (fatalProblem) return project.locate(fatalProblem.place);
  const operation = job.again && project.macros().find(({ id }) => id === job.again?.nodeId);
  return operation?.nameSpan ?? lineSpan(project, projectFile, 1);
}

/** As the drivers of Trino and Postgres write them. */
const CONNECTION_ERRORS = [
  /HTTPS?ConnectionPool\(host='(?<host>[^']*)', port=(?<port>\d+)\): Max retries exceeded with url: \S+ (?<cause>.*)/,
  /connection to server at "(?<host>[^"]*)"(?: \(.*?\))?, port (?<port>\d+) failed: (?<cause>.*)/,
  /could not translate host name "(?<host>[^"]*)" to address: (?<cause>.*)/,
];

/** dbt names the variable and no file, but our own parse meets the same error. */
function spanOfMissingVariable(project: Project, message: string): Span | undefined {
  const name = /(?:Env var required but not provided:|Required var) '([^']+)'/.exec(message)?.[1];
  if (name === undefined) return undefined;
  const problem = project
    .problems()
    .find(
      ({ code, message: own }) =>
        (code === 'missing-env-var' || code === 'unknown-var') && own.split(/[\s']/).includes(name),
    );
  return problem && project.locate(problem.place);
}

/** dbt names the file of a parse error only in its message, and in several ways. */
function spanInNamedFile(project: Project, message: string): Span | undefined {
  const named = [
    ...message.matchAll(
      /\(([^()\n]+\.(?:sql|ya?ml|py|js|csv|md|j2|jinja2?))\)|\b(?:in|from) (\S+\.ya?ml)\b/g,
    ),
  ];
  const folders = [project.root, ...project.packages().map(({ root }) => root)];
  const candidates = named.flatMap((match) =>
    folders.map((folder) => path.resolve(folder, match[1] ?? match[2] ?? '')),
  );

  // A properties file that is not YAML is named without its resource folder.
  const unreadable = /Error reading \w+: (.+?\.ya?ml) - /.exec(message)?.[1];
  const broken =
    unreadable && project.problems().find(({ place }) => place.file.endsWith(path.sep + unreadable));
  if (broken) return project.locate(broken.place);
  if (/profiles\.yml|Credentials in profile|does not have a target/.test(message)) {
    candidates.push(path.join(project.profilesDir(), 'profiles.yml'));
  }

  const file = candidates.find((candidate) => project.files.read(candidate) !== undefined);
  if (file === undefined) return undefined;
  const real = project.files.real(file);
  const line = /(?:near|^\s*) line (\d+)\s*$/m.exec(message)?.[1];
  const ownProblem = project
    .nodesInFile(real)
    .flatMap((node) => project.problemsOf(node))
    .find(({ severity }) => severity === 'error');
  return ownProblem ? project.locate(ownProblem.place) : lineSpan(project, real, Number(line ?? 1));
}
