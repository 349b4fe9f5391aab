// The twin of the package's evaluator, for values typed into the form. MODEL comes from form.py.
// A reading is null (missing), {problem} (unusable) or {low, high} (a position, or a range).
"use strict";

const NUMBER = new RegExp(`^${MODEL.number}$`);
const CENSORED = new RegExp(`^${MODEL.censored}$`);
const PERCENT = new RegExp(`^${MODEL.percent}$`);
const DAY = 86400000;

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
  if (high < input.low || low > input.high) return { problem: "is outside the valid range" };
  return { low: Math.max(low, input.low), high: Math.min(high, input.high) };
}

function read(input, field) {
  let word = field.value.normalize("NFC").replace(/[\u00a0\u202f]/g, " ").trim().toLowerCase();
  if (field.tagName === "SELECT") {
    if (word === "other") return { problem: "is not a listed level" };
    return word === "" ? null : { low: Number(word), high: Number(word) };
  }
  if (input.missingWords.includes(word) || MODEL.missingMarkers.includes(word)) return null;
  word = word.replace(PERCENT, `$1$2e${input.percentScale}`);
  if (input.type === "date" || NUMBER.test(word)) {
    const position = input.type === "date" ? field.valueAsNumber / DAY : toNumber(word);
    return input.missingNumbers.includes(position) ? null : ifValid(input, position);
  }
  const match = CENSORED.exec(word);
  if (!match) return { problem: "is not a number" };
  return ifValid(input, ...closedRange(MODEL.signs[match[1]], toNumber(match[2])));
}

// True, false, or null where the test is unknown.
function truth(check, reading) {
  if (reading?.problem) return null;
  if (check.kind === "missing") return (reading === null) === check.wanted;
  if (reading === null) return null;
  if (check.kind === "among") return check.positions.includes(reading.low) === check.wanted;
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
    const inputs = [...new Set(unknown.map((check) => check.input))];
    const tested = inputs.filter((input) => MODEL.inputs[input].testedBy.includes(at));
    for (const input of tested) {
      if (!left.has(input)) left.set(input, piecesOf(MODEL.inputs[input], readings[input]));
    }
    const passes = (piece) => piece.includes(at);
    const isReached = [...left.values()].every((pieces) => pieces.length);
    first = { at, step, inputs };
    if (isReached && tested.every((input) => left.get(input).some(passes))) possible.push(first);
    if (!unknown.length) break;
    if (inputs.length === 1 && tested.length && unknown.every((check) => check.kind !== "missing")) {
      left.set(tested[0], left.get(tested[0]).filter((piece) => !passes(piece)));
    }
  }
  const { at, step } = possible.some((each) => each.step.then === first.step.then) ? first : possible.at(-1);
  const rivals = possible.filter((rival) => rival.step.then !== step.then);
  // Once only steps with the last one's answer are left, their inputs change nothing.
  const last = possible.at(-1).step;
  const open = possible.slice(0, possible.findLastIndex((each) => each.step.answer !== last.answer) + 1);
  return {
    at,
    step,
    chances: open.length ? "" : last.chances,
    couldBe: [...new Set([...rivals.map((rival) => rival.step.then), step.then])],
    needs: MODEL.inputs.filter((_, input) => open.some((each) => each.inputs.includes(input))),
  };
}

// Each named line of the answer, which is hidden when it has nothing to say.
function say(name, words) {
  const line = document.getElementById(`answer-${name}`);
  line.textContent = words;
  line.closest("p").hidden = !words;
}

function update() {
  const readings = MODEL.inputs.map((input, at) => read(input, document.getElementById(`input-${at}`)));
  const { at, step, chances, couldBe, needs } = decide(readings);
  const undetermined = couldBe.length > 1;
  const problems = MODEL.inputs.flatMap((input, place) =>
    readings[place]?.problem ? [`${input.name} ${readings[place].problem}`] : [],
  );
  say("label", undetermined ? "Undetermined" : MODEL.classes[step.then]);
  say("needs", needs.map((input) => input.name).join(", "));
  say("could-be", undetermined ? couldBe.map((then) => MODEL.classes[then]).join(" or ") : "");
  say("best-guess", undetermined ? MODEL.classes[step.then] : "");
  say("rule", step.id);
  say("words", document.getElementById(`when-${at}`).textContent.trim());
  say("chances", chances);
  say("problems", problems.join("; "));
  document.getElementById("answer").classList.toggle("undetermined", undetermined);
}

const form = document.getElementById("patient");
form.addEventListener("input", update);
form.addEventListener("change", update);
form.addEventListener("reset", () => setTimeout(update));
// Submitting would put the patient's values into the address and the browser's history.
form.addEventListener("submit", (event) => event.preventDefault());
update();
