import { setTimeout as sleep } from 'node:timers/promises';
import { Trino } from 'trino-client';
import { cancelledError, WarehouseError } from '../error';
import { locatedByMessage } from '../locations';
import { MAX_RESULT_BYTES } from '../rows';
import type { Network } from './network';
import { malformedError, networkError, PassingError, readPage, type Page, type Reply } from './replies';
import { Session, type ReplyHeaders } from './session';
import type { TrinoSettings } from './settings';

/**
 * One session of trino-client. Only this file touches its two private members, the axios options
 * and `request`; that is why its version is pinned.
 */
export class TrinoClient {
  readonly session: Session;
  /** Where a query that is still running can be polled or cancelled. */
  private unfinished?: string;
  private readonly trino: Trino;
  private readonly internals: Internals;
  private readonly sendOnce: Internals['request'];

  constructor(
    private readonly settings: TrinoSettings,
    network: Network,
  ) {
    this.session = new Session(settings);
    const { origin, pathname } = settings.server;
    this.trino = Trino.create({ server: origin + pathname });
    this.internals = (this.trino as unknown as { client: Internals }).client;
    this.sendOnce = this.internals.request.bind(this.internals);
    Object.assign(this.internals.clientConfig, network, {
      responseType: 'text',
      maxContentLength: 2 * MAX_RESULT_BYTES,
      validateStatus: () => true,
      transformResponse: (text: string, headers: ReplyHeaders, status: number): Reply => ({
        text,
        headers,
        status,
      }),
    });
  }

  /** Shows every page to `onPage`, until the last or until it answers `stop`. */
  async run(sql: string, signal?: AbortSignal, onPage?: (page: Page) => 'stop' | 'continue'): Promise<void> {
    let columns: Page['columns'];
    // The iterator hides the first page and those without rows, so pages are read on the way in.
    this.internals.request = async (request): Promise<Pick<Page, 'nextUri' | 'data'>> => {
      const page = await this.fetchPage(request, signal);
      this.unfinished = page.nextUri;
      if (page.error) throw locatedByMessage(page.error, sql);
      const fault = inconsistency(page, columns);
      if (fault) throw malformedError(fault, this.settings);
      // An empty list may stand for columns that are not known yet.
      if (page.columns?.length) columns = page.columns;
      return onPage?.({ columns, ...page }) === 'stop' ? {} : page;
    };
    const pages = await this.trino.query(sql);
    while (!(await pages.next()).done);
  }

  /** Stops what `run` left running. If that fails, Trino drops the query once no one polls it. */
  async cancel(): Promise<void> {
    const url = this.unfinished;
    this.unfinished = undefined;
    if (!url) return;
    await this.send({ method: 'DELETE', url }, AbortSignal.timeout(CLEAN_UP_MS)).catch(() => {});
  }

  /** Sending a statement twice is safe: Trino starts a query only once it is polled. */
  private async fetchPage(request: Request, signal?: AbortSignal): Promise<Page> {
    // A smaller page reaches a row limit sooner. The default is 16 MB.
    const params = request.url.includes('/executing/') ? { targetResultSize: '512kB' } : undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        const reply = await this.send({ ...request, params }, signal);
        this.session.update(reply.headers);
        return readPage(reply, this.settings);
      } catch (error) {
        if (!(error instanceof PassingError) || attempt >= this.settings.attempts) throw error;
        const waitMs = error.waitMs ?? FIRST_RETRY_MS * 2 ** (attempt - 1);
        await sleep(Math.min(waitMs, this.settings.stallMs), undefined, { signal });
      }
    }
  }

  private async send(request: Request, signal?: AbortSignal): Promise<Reply> {
    if (signal?.aborted) throw cancelledError();
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const stall = setTimeout(abort, this.settings.stallMs);
    signal?.addEventListener('abort', abort);
    this.internals.clientConfig.headers = { 'content-type': SQL_TYPE, ...this.session.headers() };
    // Only a fair amount of data puts the deadline off, or a body that drips would never time out.
    let sinceRefresh = { loaded: 0, chunks: 0 };
    const onDownloadProgress = ({ loaded }: { loaded: number }): void => {
      sinceRefresh.chunks++;
      if (loaded - sinceRefresh.loaded < MIN_BYTES_PER_DEADLINE) return;
      sinceRefresh = { loaded, chunks: 0 };
      stall.refresh();
    };
    try {
      return (await this.sendOnce({
        ...request,
        signal: controller.signal,
        onDownloadProgress,
      })) as Reply;
    } catch (error) {
      if (signal?.aborted) throw cancelledError();
      if (!controller.signal.aborted) throw networkError(error, this.settings);
      const { server, stallMs } = this.settings;
      const fault =
        sinceRefresh.chunks > 1
          ? `sent its reply too slowly: under ${MIN_BYTES_PER_DEADLINE / 1024} kB in`
          : 'sent nothing for';
      throw new WarehouseError('connection', `Trino at ${server.origin} ${fault} ${stallMs / 1000} s.`);
    } finally {
      clearTimeout(stall);
      signal?.removeEventListener('abort', abort);
    }
  }
}

export const CLEAN_UP_MS = 3000;
const FIRST_RETRY_MS = 100;
const MIN_BYTES_PER_DEADLINE = 64 * 1024;
const SQL_TYPE = 'text/plain; charset=utf-8';

interface Request {
  url: string;
  [axiosOption: string]: unknown;
}

interface Internals {
  clientConfig: { headers: Record<string, string> };
  request(request: Request): Promise<unknown>;
}

/** What is wrong with a page that is well formed in itself, given the columns of the pages before it. */
function inconsistency(page: Page, known: Page['columns']): string | undefined {
  const { columns = known, data = [], stats, nextUri, updateType } = page;
  const spell = (list: Page['columns']): string => JSON.stringify(list, ['name', 'type']);
  if (known && spell(columns) !== spell(known)) return 'the columns changed between pages';
  if (!columns && data.length > 0) return 'rows came without columns';
  if (data.some((row) => row.length !== columns?.length)) return 'a row does not fit the columns';
  if (nextUri) return undefined;
  if (stats) return stats.state === 'FINISHED' ? undefined : `it ended while the query was ${stats.state}`;
  return columns || updateType ? undefined : 'it ended with no result';
}
