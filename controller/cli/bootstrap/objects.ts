import { parse, parseAllDocuments, stringify } from "yaml";
import { isObject } from "../../base/json.ts";
import { VERSION } from "../release.ts";
import { type ChartValues, ROLES, readChartFile } from "./chart.ts";
import { GoTemplates, isTruthy, type TemplateFunctions } from "./go-template.ts";

export const MANAGER_LABEL = "app.kubernetes.io/managed-by";
export const MANAGER = "repool-bootstrap";
/** The chart's templates, in the order in which their objects are applied. */
export const TEMPLATES = ["_labels.tpl", "rbac.yaml", "service.yaml", "budget.yaml", "deployment.yaml"];
/** Helm reads YAML 1.1, and the API server may too. */
export const HELM_YAML = { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 } as const;

type Texts = Record<string, string>;
type Metadata = { name: string; namespace?: string; labels?: Texts; annotations?: Texts; resourceVersion?: string };
export type ChartObject = { apiVersion: string; kind: string; metadata: Metadata };

type Dict = Record<string, unknown>;

/** As Go writes it, with sorted keys and no markup, since JSON that is a variable's value is compared as text. */
function goJson(value: unknown): string {
  const sorted = (_key: string, each: unknown): unknown =>
    isObject(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each;
  return JSON.stringify(value, sorted).replace(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
}

/** Helm's functions, as far as the chart uses them. */
const FUNCTIONS: TemplateFunctions = {
  append: (list: unknown[], item: unknown): unknown[] => [...list, item],
  concat: (...lists: unknown[][]): unknown[] => lists.flat(),
  default: (fallback: unknown, value: unknown): unknown => (isTruthy(value) ? value : fallback),
  dict: (...pairs: unknown[]): Dict =>
    Object.fromEntries(pairs.flatMap((key, index) => (index % 2 === 0 ? [[key, pairs[index + 1]]] : []))),
  empty: (value: unknown): boolean => !isTruthy(value),
  fromYaml: (text: string): unknown => parse(text, HELM_YAML),
  fromYamlArray: (text: string): unknown => parse(text, HELM_YAML),
  index: (dict: Dict, key: string): unknown => dict[key],
  join: (separator: string, list: string[]): string => list.join(separator),
  list: (...items: unknown[]): unknown[] => items,
  lower: (text: string): string => text.toLowerCase(),
  merge: (first: Dict, second: Dict): Dict => ({ ...second, ...first }),
  nindent: (width: number, text: string): string => `\n${text}`.replaceAll("\n", `\n${" ".repeat(width)}`),
  not: (value: unknown): boolean => !isTruthy(value),
  or: (...values: unknown[]): unknown => values.find(isTruthy),
  print: (...texts: string[]): string => texts.join(""),
  quote: (text: string): string => JSON.stringify(text),
  // `resolveValues` has checked already.
  required: (_message: string, value: unknown): unknown => value,
  set: (dict: Dict, key: string, value: unknown): Dict => Object.assign(dict, { [key]: value }),
  ternary: (yes: unknown, no: unknown, condition: boolean): unknown => (condition ? yes : no),
  toJson: goJson,
  toYaml: (value: unknown): string => stringify(value, { ...HELM_YAML, blockQuote: false }).trimEnd(),
};

export function imageOf({ image }: ChartValues): string {
  return image || `repool:${VERSION}`;
}

/** What `helm template` gives. There is no Namespace among them, so deleting them all loses no state. */
export function wantedObjects(values: ChartValues): ChartObject[] {
  const templates = new GoTemplates(FUNCTIONS);
  const root = {
    Values: values,
    Chart: { AppVersion: VERSION },
    Release: { Service: MANAGER },
    Files: { Get: readChartFile },
  };
  return TEMPLATES.flatMap((file) => {
    const documents = parseAllDocuments(templates.render(readChartFile(`templates/${file}`), root), HELM_YAML);
    return documents.map((document) => {
      if (document.errors[0]) throw new Error(`${file} renders invalid YAML (${document.errors[0].code})`);
      return document.toJS();
    });
  });
}

/** The optional roles that these values turn off, with their bindings. */
export function unwantedObjects(values: ChartValues): ChartObject[] {
  const off = ROLES.filter(({ when }) => when && !values[when]);
  return wantedObjects({ ...values, jobs: true, joinTokens: true, controlPlane: true, metricsAuth: true }).filter(
    ({ metadata }) => off.some(({ name, namespace }) => name === metadata.name && namespace === metadata.namespace),
  );
}
