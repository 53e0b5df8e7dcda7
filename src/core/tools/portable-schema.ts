/** Some servers refuse a whole request over one tool's schema. This rewrites the valid shapes that they are known to refuse. */
import { isRecord } from "../util";

type Schema = Record<string, unknown>;

const COMBINERS = ["oneOf", "anyOf", "allOf"];
/** Keywords that hold schemas under names of the author's choosing, which may look like keywords themselves. */
const MAPS = ["properties", "patternProperties", "$defs", "definitions"];
/** Keywords that hold a schema, or a list of them. */
const NESTED = [...COMBINERS, "items", "prefixItems", "additionalProperties", "not"];

/** The result accepts all that `schema` does. The tool's own server still checks the arguments. */
export function portableSchema(schema: Schema): Schema {
  const branches = COMBINERS.flatMap((name) => schema[name] ?? []).filter(isRecord);
  const properties: Schema = {};
  for (const { properties: own } of [schema, ...branches]) {
    for (const [name, property] of Object.entries(isRecord(own) ? own : {})) {
      const earlier = Object.hasOwn(properties, name) ? properties[name] : property;
      properties[name] =
        JSON.stringify(earlier) === JSON.stringify(property) ? property : { anyOf: [earlier, property] };
    }
  }
  const kept = Object.entries(schema).filter(([name]) => ![...COMBINERS, "$schema", "enum", "not"].includes(name));
  return withItems({ ...Object.fromEntries(kept), type: "object", properties });
}

function withItems(schema: Schema): Schema {
  const mend = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(mend) : isRecord(value) ? withItems(value) : value;
  const result = { ...schema };
  for (const name of NESTED) if (name in schema) result[name] = mend(schema[name]);
  for (const name of MAPS) {
    const map = schema[name];
    if (isRecord(map)) result[name] = Object.fromEntries(Object.entries(map).map(([key, each]) => [key, mend(each)]));
  }
  if ([schema.type].flat().includes("array")) result.items ??= {};
  return result;
}
