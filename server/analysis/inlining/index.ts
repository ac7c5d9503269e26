export { cteList, headerOf, type InlinedCte, withAncestors } from './ctes';
export { isEditedSinceBuild } from './edits';
export { describeParents, Inliner, type KeptTable } from './inliner';
