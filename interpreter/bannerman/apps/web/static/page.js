// Changing the page without losing the reader's place in it.

export const $ = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Makes an element. Text among its children stays text. */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Parses HTML that the server has drawn, and so has escaped. */
export function drawn(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html ?? "" }).content;
}

/** Calls `handle` with the element that matches, whenever the event happens on one. */
export function on(type, selector, handle) {
  const listener = (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  };
  // `toggle` does not bubble.
  document.addEventListener(type, listener, { capture: type === "toggle" });
}

function selectorOf(control) {
  if (control.id) return `#${CSS.escape(control.id)}`;
  if (control.form && control.name) return `form[name="${control.form.getAttribute("name")}"] [name="${control.name}"]`;
  return control.dataset.say ? `[data-say="${CSS.escape(control.dataset.say)}"]` : null;
}

/** Replaces a part of the page, and keeps the focus, what has been typed, and what is open. */
export function replace(part, html) {
  const hadFocus = part.contains(document.activeElement);
  const focus = hadFocus && selectorOf(document.activeElement);
  const changed = all("form [name]", part).filter((each) => each.value !== (each.defaultValue ?? each[0]?.value));
  const values = changed.map((control) => [selectorOf(control), control.value]);
  const opened = all("details[id][open]", part).map(selectorOf);
  part.replaceChildren(drawn(html));
  for (const [selector, value] of values) {
    const control = $(selector, part);
    if (control && (!control.options || [...control.options].some((each) => each.value === value)))
      control.value = value;
  }
  for (const selector of opened) $(selector, part)?.setAttribute("open", "");
  if (hadFocus) {
    part.tabIndex = -1;
    ((focus && $(focus, part)) || part).focus({ preventScroll: true });
  }
}

let toastTimer;

/** Shows something for a few seconds. What `stays` is shown until it is closed. */
export function toast(content, { stays = false, failed = false } = {}) {
  const close = element("button", "close", "×");
  close.setAttribute("aria-label", "Close");
  close.addEventListener("click", clearToast);
  $("#toast").replaceChildren(element("div", `card ${failed ? "failed" : ""}`, content, ...(stays ? [close] : [])));
  clearTimeout(toastTimer);
  if (!stays) toastTimer = setTimeout(clearToast, 4000);
}

export function clearToast() {
  $("#toast").replaceChildren();
}

/** Shows a dialog, and resolves to whether it was answered with yes. */
export function dialog(content) {
  const box = $("#dialog");
  box.firstElementChild.replaceChildren(content);
  box.returnValue = "";
  box.showModal();
  return new Promise((resolve) =>
    box.addEventListener("close", () => resolve(box.returnValue === "yes"), { once: true }),
  );
}

/** Puts the question of a button or an option, if it has one. */
export async function isSure(control, statement = control.dataset.say ?? "") {
  if (!control?.dataset.ask) return true;
  const content = $("#are-you-sure").content.cloneNode(true);
  $("h2", content).textContent = control.dataset.ask;
  $("code", content).textContent = statement;
  return dialog(content);
}
