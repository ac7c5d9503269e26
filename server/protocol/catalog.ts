import type { AuthoringEdit } from './authoring';

declare module './messages' {
  interface Requests {
    /** The text of the project's catalog file, from the warehouse. The client writes it. */
    'headwater/catalog': {
      params: { root: string };
      result: { uri: string; text: string; missing: string[] };
    };
    /** `schema` may be `database.schema`. */
    'headwater/undeclaredTables': { params: { root: string; schema: string }; result: string[] };
    'headwater/sourceYaml': {
      params: { root: string; schema: string; tables: string[] };
      result: AuthoringEdit;
    };
  }
}
