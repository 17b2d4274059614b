export type Token = {
  name: string;
  light: string;
  dark: string;
  // With every variable filled in. Empty if it is not a colour.
  lightColour: string;
  darkColour: string;
  place: string;
  users: string[];
};

export type Part = {
  id: string;
  name: string;
  kind: string;
  place: string;
  parts: string[];
  props: { name: string; type: string; required: boolean }[];
  variants: { name: string; values: string[] }[];
  routes: string[];
  files: string[];
  // Why there is no preview.
  note: string;
};

export type Edit = { id: string; request: string; scope: string; files: string[] };

export type Data = { tokens: Token[]; components: Part[]; rules: string[]; history: Edit[] };

// A bare one is the component itself, to be shown once for each variant.
export type Preview = { load: () => Promise<unknown>; bare: boolean };
