// The twin of the package's evaluator, for values typed into the form. MODEL comes from form.py.
// A reading is null (missing), {problem} (unusable) or {low, high} (a position, or a range).
"use strict";

const MODEL = {{ model|tojson }}; // Jinja escapes whatever could end the script element.
const [NUMBER, CENSORED, PERCENT] = MODEL.patterns.map((pattern) => new RegExp(`^${pattern}$`));
const DAY = 86400000;

const distinct = (values) => [...new Set(values)];
const toNumber = (word) => Number(word.replace(/inf(inity)?/, "Infinity"));

function nextAbove(number) {
  if (number === Infinity) return number;
  if (number === 0) return Number.MIN_VALUE;
  const float = Float64Array.of(number);
  new BigInt64Array(float.buffer)[0] += number > 0 ? 1n : -1n;
  return float[0];
}

function closedRange(bound, limit) {
  if (bound === "above") return [nextAbove(limit), Infinity];
  if (bound === "at_least") return [limit, Infinity];
  return [-Infinity, bound === "below" ? -nextAbove(-limit) : limit];
}

function ifValid(input, low, high = low) {
  if (high < input.low || low > input.high) return { problem: "outside the valid range" };
  return { low: Math.max(low, input.low), high: Math.min(high, input.high) };
}

function read(input, field) {
  if (input.absent) return { problem: "not recorded at this site" };
  // A date field that holds no real day, such as 31 February, has the value of an empty one.
  if (field.validity.badInput) return { problem: "not a real, complete date" };
  let word = field.value.normalize("NFC").replace(/[\u00a0\u202f]/g, " ").trim().toLowerCase();
  if (field.options && word) return word === "other" ? { problem: "not a listed level" } : ifValid(input, Number(word));
  if (input.missingWords.includes(word)) return null;
  word = word.replace(PERCENT, `$1$2e${input.percentScale}`);
  if (input.type === "date" || NUMBER.test(word)) {
    const position = input.type === "date" ? field.valueAsNumber / DAY : toNumber(word);
    return input.missingNumbers.includes(position) ? null : ifValid(input, position);
  }
  const match = CENSORED.exec(word);
  if (!match) return { problem: "not a number" };
  return ifValid(input, ...closedRange(MODEL.signs[match[1]], toNumber(match[2])));
}

// True, false, or null where the test is unknown.
function truth(check, reading) {
  if (reading?.problem) return null;
  if (check.kind === "IsMissing") return (reading === null) === check.wanted;
  if (reading === null) return null;
  if (check.kind === "Among") return check.positions.includes(reading.low) === check.wanted;
  if (reading.high < check.low || reading.low > check.high) return false;
  return check.low <= reading.low && reading.high <= check.high ? true : null;
}

// For each piece of an input in which a reading may lie, the steps that it passes.
function piecesOf({ pieces, starts }, reading) {
  if (reading === null || reading.problem) return pieces;
  const pieceOf = (end) => starts.findLastIndex((start) => start <= end);
  return pieces.slice(pieceOf(reading.low), pieceOf(reading.high) + 1);
}

function decide(readings) {
  const possible = [];
  // By input, the pieces that no step has taken yet.
  const left = new Map();
  let first;
  for (const [at, step] of MODEL.steps.entries()) {
    const truths = step.checks.map((check) => truth(check, readings[check.input]));
    if (truths.includes(false)) continue;
    const unknown = step.checks.filter((_, test) => truths[test] === null);
    const inputs = distinct(unknown.map((check) => check.input));
    const tested = inputs.filter((input) => MODEL.inputs[input].testedBy.includes(at));
    for (const input of tested) {
      if (!left.has(input)) left.set(input, piecesOf(MODEL.inputs[input], readings[input]));
    }
    const passes = (piece) => piece.includes(at);
    const isReached = [...left.values()].every((pieces) => pieces.length);
    first = { step, inputs, passedOver: Boolean(first) };
    if (isReached && tested.every((input) => left.get(input).some(passes))) possible.push(first);
    if (!unknown.length) break;
    if (inputs.length === 1 && tested.length && unknown.every((check) => check.kind !== "IsMissing")) {
      left.set(tested[0], left.get(tested[0]).filter((piece) => !passes(piece)));
    }
  }
  const chosen = possible.some((each) => each.step.then === first.step.then) ? first : possible.at(-1);
  // Once only steps with the last one's answer are left, their inputs change nothing.
  const last = possible.at(-1).step;
  const open = possible.slice(0, possible.findLastIndex((each) => each.step.answer !== last.answer) + 1);
  const steps = [...open.map((each) => each.step), last];
  const rivals = distinct(steps.map((step) => step.then)).filter((then) => then !== chosen.step.then);
  return { chosen, possible, open, steps, rivals };
}

const ids = (tried) => tried.map((each) => each.step.id);
const listed = (words, type = "disjunction") => new Intl.ListFormat("en-GB", { type }).format(words);
const few = (words, type) => listed(words.length > 6 ? [...words.slice(0, 5), `${words.length - 5} more`] : words, type);

function reason(chosen, possible, open, rivals) {
  if (chosen.inputs.length) return `whatever the unknown values are, ${few(ids(possible))} is true`;
  const { id, when } = chosen.step;
  if (rivals.length) return `${when ? `rule ${id} is true` : "no rule is known to be true"}, but ${few(ids(open))} could be`;
  if (when) return `rule ${id} is true: ${when}`;
  return chosen.passedOver ? "no rule that gives another answer is true" : "no rule is true";
}

// What each named line of the answer says.
function answer(readings) {
  const { chosen, possible, open, steps, rivals } = decide(readings);
  const guess = MODEL.classes[chosen.step.then];
  const bands = distinct(steps.map((step) => step.band));
  const risks = steps.every((step) => step.risk) ? steps.map((step) => step.risk).sort((a, b) => a.share - b.share) : [];
  return {
    label: rivals.length ? "undetermined" : guess,
    band: bands.length > 1 ? "undetermined" : bands[0],
    "risk-of": MODEL.riskOf,
    risk: distinct([risks[0]?.words, risks.at(-1)?.words]).join(" to "),
    screen: !rivals.length && steps.some((step) => step.flagsUnlikely) && "A screen flags at low risk on purpose, so that it misses few cases.",
    "could-be": rivals.length && listed([...rivals.map((then) => MODEL.classes[then]), guess]),
    "best-guess": rivals.length && guess,
    reason: reason(chosen, possible, open, rivals),
    chances: !open.length && steps[0].chances,
    collect: open.length && `Collect, to settle the ${rivals.length ? "answer" : "risk"}:`,
    needs: MODEL.inputs.flatMap((input, at) => {
      const waiting = ids(open.filter((each) => each.inputs.includes(at)));
      const why = readings[at] ? (readings[at].problem ?? "not exact enough") : "missing";
      return waiting.length ? `• ${input.name}: ${why}. Without it, ${few(waiting, "conjunction")} cannot be checked.` : [];
    }).join("\n"),
  };
}

// A long name may break after an underscore. Words that stay are not announced again.
function write(element, words) {
  const parts = words.match(/[^_]+_*|_+/g) ?? [];
  if (element.textContent !== words) element.replaceChildren(...parts.flatMap((part) => [part, document.createElement("wbr")]));
}

const form = document.getElementById("patient");
const fields = [...form.querySelectorAll("input, select")];
let isTouched;

function update(touched) {
  isTouched = touched || fields.every((field) => field.disabled);
  const readings = MODEL.inputs.map((input, at) => read(input, fields[at]));
  for (const [at, field] of fields.entries()) {
    const problem = readings[at]?.problem;
    // A closed list cuts a long level short, and another may begin alike.
    const level = field.selectedOptions?.[0].text ?? "";
    field.ariaInvalid = Boolean(problem) && !field.disabled;
    write(document.getElementById(`note-${at}`), problem ? `Not used: ${problem}.` : level.length > 24 ? level : "");
  }
  const lines = isTouched ? answer(readings) : { prompt: "Enter a value to see the answer." };
  for (const line of document.querySelectorAll("[id^=answer-]")) write(line, lines[line.id.replace("answer-", "")] || "");
  document.getElementById("answer").classList.toggle("undetermined", Boolean(lines["could-be"]) || lines.band === "undetermined");
}

for (const type of ["input", "change"]) form.addEventListener(type, () => update(true));
// Typing an impossible date fires no input event.
form.addEventListener("keyup", (event) => update(isTouched || event.target.validity.badInput));
form.addEventListener("reset", () => setTimeout(update, 0, false));
// Submitting would put the patient's values into the address and the browser's history.
form.addEventListener("submit", (event) => event.preventDefault());
update(false);
