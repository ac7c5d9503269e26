/** Replaces the text between two offsets. */
export interface TextChange {
  start: number;
  end: number;
  text: string;
}
