// Translates CQL with the reference translator, and runs it on FHIR R4 bundles.
// Reads [{cql, patients: [{bundle, parameters}]}] as JSON, and writes [{errors, results}].
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { SystemModelInfoProvider } from "@cqframework/cql/cql";
import * as translator from "@cqframework/cql/cql-to-elm";
import fhir from "cql-exec-fhir";
import cql from "cql-execution";

const modelInfo = createRequire(import.meta.url)(
  "cql-exec-fhir/lib/modelInfos/fhir-modelinfo-4.0.1.xml.js",
);
const models = new translator.ModelManager();
models.modelInfoLoader.registerModelInfoProvider(new SystemModelInfoProvider());
models.modelInfoLoader.registerModelInfoProvider(
  translator.createModelInfoProvider((id) =>
    id === "FHIR" ? translator.stringAsSource(modelInfo) : null,
  ),
);
const source = fhir.PatientSource.FHIRv401();
const now = cql.DateTime.parse("2026-06-15T12:00:00.000+00:00");

async function run(library, { bundle, parameters }) {
  const typed = Object.entries(parameters).map(([name, value]) => [
    name,
    value?.date ? cql.Date.parse(value.date) : value,
  ]);
  source.reset();
  source.loadBundles([bundle]);
  const executor = new cql.Executor(library, undefined, Object.fromEntries(typed));
  const { patientResults } = await executor.exec(source, now);
  const { Patient, ...results } = Object.values(patientResults)[0];
  return results;
}

const answers = [];
for (const job of JSON.parse(readFileSync(0, "utf8"))) {
  const manager = new translator.LibraryManager(models);
  const elm = JSON.parse(translator.CqlTranslator.fromText(job.cql, manager).toJson());
  const errors = elm.library.annotation.filter((each) => each.errorSeverity === "error");
  const results = [];
  if (!errors.length) {
    const library = new cql.Library(elm);
    for (const patient of job.patients) results.push(await run(library, patient));
  }
  answers.push({ errors: errors.map((each) => `${each.startLine}: ${each.message}`), results });
}
console.log(JSON.stringify(answers));
