// The field: choosing troops, their orders and a target, and stepping back through the rounds.

import { lookAt } from "./live.js";
import { $, all, drawn, on, toast } from "./page.js";
import { currentLook } from "./sending.js";
import { ask, look } from "./server.js";

const menu = $("#menu");
/** Kept until the field or the orders change, so that one question has one answer. */
const chances = new Map();

/** The button of the troops whose orders are shown, and the turn in which they were fetched. */
let selection = null;
let isWorkingOutChances = false;

const choicesAimedAt = (name) => all("[data-target]", menu).filter((each) => each.dataset.target === name);
const troopsCalled = (name) => all("[data-troops]").find((each) => each.dataset.name === name);

function markUnits() {
  for (const unit of all("#field .unit, [data-troops]")) {
    const { name } = unit.dataset;
    const isNow = look.step === null;
    unit.classList.toggle("own", isNow && Boolean(troopsCalled(name)));
    unit.classList.toggle("selected", isNow && name === selection?.name);
    unit.classList.toggle("target", isNow && unit.matches(".unit") && choicesAimedAt(name).length > 0);
  }
}

function closeMenu() {
  if (menu.contains(document.activeElement)) troopsCalled(selection.name)?.focus({ preventScroll: true });
  selection = null;
  menu.hidden = true;
  menu.replaceChildren();
  markUnits();
}

async function openMenu({ troops, name }, target = "") {
  if (look.step !== null) lookAt({ step: null });
  const chosen = { troops, name, turns: $("#turns").value };
  selection = chosen;
  const { html } = await ask("menu", { look: currentLook(), text: troops, target });
  if (selection !== chosen) return;
  menu.replaceChildren(drawn(html));
  menu.hidden = false;
  menu.scrollTop = 0;
  $("h3", menu).focus();
  markUnits();
  $("#field .selected")?.scrollIntoView({ block: matchMedia("(width < 1000px)").matches ? "end" : "nearest" });
  workOutChances();
}

/** Asks for one figure at a time: a rough one for every choice, and then a close one. Short lists come first. */
async function workOutChances() {
  if (isWorkingOutChances) return;
  isWorkingOutChances = true;
  const rivals = (choice) => (choice.dataset.target ? choice.parentElement.childElementCount : 0);
  while ($("[data-chance]:not(.figured)", menu)) {
    const blank = all("[data-chance]:not(.figured, .rough)", menu);
    const isRough = blank.length > 0;
    const waiting = isRough ? blank : all(".rough:not(.figured)", menu);
    const [choice] = waiting.sort((one, other) => rivals(one) - rivals(other));
    const progress = $("#progress");
    progress.textContent = `${isRough ? "Estimating" : "Refining"} the chances: ${waiting.length} to go…`;
    const odds = await chanceOf(choice.dataset.chance, Number($("header", menu).dataset.side), isRough);
    const hasFigure = odds && !odds.why_not;
    // If the battle as it stands has no odds, no order has any, so the reason is given once.
    const answered = odds?.why_not && !choice.dataset.chance && choice.isConnected ? waiting : [choice];
    progress.textContent = answered.length > 1 ? odds.why_not : "";
    for (const each of answered) {
      each.classList.add(isRough && hasFigure ? "rough" : "figured");
      $(".chance", each).textContent = hasFigure ? percent(odds, isRough) : "–";
      $(".chance", each).title = hasFigure ? `to win, give or take ${(100 * odds.margin).toFixed(1)}` : "No figure";
    }
  }
  isWorkingOutChances = false;
}

function chanceOf(text, side, isRough) {
  const key = `${side} ${isRough} ${text}`;
  if (!chances.has(key))
    chances.set(
      key,
      ask("chance", { look: currentLook(), text, side, is_rough: isRough }).catch(() => null),
    );
  return chances.get(key);
}

function percent({ win, margin }, isRough) {
  if (isRough) return `~${10 * Math.round(10 * win)}%`;
  if (win > 0 && win < 0.01) return "<1%";
  return win > 0.99 && win < 1 ? ">99%" : `${margin ? "≈" : ""}${Math.round(100 * win)}%`;
}

on("click", "#field .unit", (unit) => {
  const { name } = unit.dataset;
  const choices = choicesAimedAt(name);
  if (choices.length === 1) {
    choices[0].click();
  } else if (choices.length) {
    for (const choice of all(".choices button", menu)) choice.hidden = !choices.includes(choice);
    $("#which").hidden = false;
    choices[0].focus();
  } else if (name === selection?.name) {
    closeMenu();
  } else if (troopsCalled(name)) {
    return openMenu(troopsCalled(name).dataset);
  } else if (document.forms.aim) {
    return openMenu(selection, name.replaceAll('"', ""));
  } else {
    toast($("title", unit).textContent);
  }
});

on("click", "[data-troops]", (button) => openMenu(button.dataset));
on("submit", "form[name=aim]", (form, event) => {
  event.preventDefault();
  return openMenu(selection, form.elements.target.value.trim());
});
on("click", "[data-close-menu]", closeMenu);
on("said", "#menu", closeMenu);
on("keydown", "#menu", (_, event) => event.key === "Escape" && closeMenu());
on("click", "[data-step]", ({ dataset: { step } }) => lookAt({ step: step ? Number(step) : null }));

on("toggle", "#menu details[open]", (details) => details.scrollIntoView({ block: "nearest" }));

on("toggle", "#rolls[open]", async (details) => {
  const { html } = await ask("rolls", { look: currentLook(), number: Number(details.dataset.round) });
  $("div", details).replaceChildren(drawn(html));
});

document.addEventListener("updated", ({ detail: parts }) => {
  if ("field" in parts || "orders" in parts) chances.clear();
  if (selection && (selection.turns !== $("#turns").value || !troopsCalled(selection.name))) closeMenu();
  markUnits();
});

new ResizeObserver(([{ contentRect }]) => {
  const isWide = contentRect.width >= 540;
  if (contentRect.width && isWide !== look.is_wide) lookAt({ is_wide: isWide });
}).observe($("#field"));
