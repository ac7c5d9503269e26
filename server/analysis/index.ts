export { Analysis, type AnalysisInputs } from './analysis';
