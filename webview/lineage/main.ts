import { connectToHost, element, setChildren } from '../shared';
import type {
  FromLineagePage,
  LineageGraph,
  LineageQuery,
  ToLineagePage,
} from '../../server/protocol/lineage';
import { Canvas } from './canvas';
import { DetailsCard } from './details';
import { Legend } from './legend';
import { noticesFor, placeholderFor } from './notices';
import { Store } from './store';
import { Toolbar } from './toolbar';
import './graph.css';
import './page.css';

const store = new Store(connectToHost<ToLineagePage, FromLineagePage>(receive));
const details = new DetailsCard(store, () => showDetails(false));
const canvas = new Canvas(store, {
  onSelect: () => details.refresh(),
  onShowDetails: () => showDetails(true),
});
const toolbar = new Toolbar(store, canvas, () => showDetails(details.element.hidden === true));
const progress = element('div', { class: 'progress', hidden: true });
const notices = element('div', { class: 'notices', role: 'status' });
const legend = new Legend(store);
const content = element('main', { hidden: true }, canvas.element, details.element);
const standIn = element('div', { class: 'stand-in' });
/** What the view was last framed for. */
let subject = '';
let detail = '';

canvas.element.append(notices, legend.element);
document.body.append(toolbar.element, progress, content, standIn);
// The command that shows the view gives the keyboard to the page, and not to anything on it.
window.addEventListener('focus', () => {
  if (document.activeElement === document.body) canvas.focusSelected();
});
document.addEventListener('keydown', (event) => {
  if (event.target instanceof HTMLInputElement && event.target.type !== 'checkbox') return;
  if (event.key === '/' || (event.key === 'f' && (event.ctrlKey || event.metaKey))) toolbar.search.focus();
  else if (event.key !== 'Escape') return;
  else if (store.query.trace) store.change({ trace: undefined }, store.query.trace.nodeId);
  else showDetails(false);
  event.preventDefault();
});

function receive(message: ToLineagePage): void {
  switch (message.type) {
    case 'state':
      return showState(message);
    case 'busy':
      progress.hidden = false;
      return;
    case 'activity':
      store.activity = message.nodes;
      canvas.redraw();
      return details.render();
    case 'details':
      return details.receive(message.details);
    case 'matches':
      return toolbar.search.showMatches(message.text, message.matches);
  }
}

function showState({ query, pinned, result }: Extract<ToLineagePage, { type: 'state' }>): void {
  const graph = result.kind === 'graph' && result.graph.nodes.length > 0 ? result.graph : undefined;
  store.query = query;
  progress.hidden = !graph?.indexing;
  content.hidden = !graph;
  standIn.hidden = graph !== undefined;
  if (graph) showGraph(graph, query);
  else {
    store.scene = undefined;
    subject = '';
    setChildren(standIn, placeholderFor(result, store));
  }
  toolbar.update(pinned);
}

function showGraph(graph: LineageGraph, query: LineageQuery): void {
  const previous = store.scene;
  canvas.show(graph);
  setChildren(notices, ...noticesFor(graph, store));
  legend.update();
  details.refresh();

  // An edit never moves the view: only a new subject does, or the user's own change to the query.
  const { selector, showsChanges, depth, trace, followsFilters, openNodes, expansions } = query;
  const next = JSON.stringify([
    graph.root,
    showsChanges || (selector ?? graph.focusId),
    depth,
    graph.indexing,
  ]);
  const nextDetail = JSON.stringify([trace, followsFilters, openNodes, expansions]);
  const refine = nextDetail !== detail && !canvas.viewport.movedByUser;
  if (next !== subject || refine)
    canvas.frame(previous !== undefined, next === subject ? store.anchorId : undefined);
  subject = next;
  detail = nextDetail;
}

function showDetails(shown: boolean): void {
  if (details.element.contains(document.activeElement)) canvas.focusSelected();
  details.element.hidden = !shown;
  toolbar.details.ariaPressed = `${shown}`;
  details.refresh();
}
