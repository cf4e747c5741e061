// The game master's tools that are more than a statement: links, files, scripts and pasted chat.

import { lookAt } from "./live.js";
import { $, dialog, drawn, element, isSure, on, toast } from "./page.js";
import { currentLook, say, send } from "./sending.js";
import { ask, token } from "./server.js";

const viewAs = (player) => lookAt({ player, battle: null, step: null, panel: "field" });

on("change", "#view-as", (select) => viewAs(select.value));
on("click", "[data-view-as]", () => viewAs(""));

on("click", "[data-route=sample]", async (button) => {
  button.disabled = true;
  button.disabled = await send("sample", {}, "The sample war");
});

// `navigator.clipboard` is missing over plain HTTP.
on("click", "[data-copy]", (button) => {
  $("input", button.closest(".link-row")).select();
  toast(document.execCommand("copy") ? "The link is copied." : "The link is selected: copy it with your keyboard.");
});

on("click", "[data-code]", async (button) => {
  const { html } = await ask("code", { text: button.dataset.code });
  dialog(drawn(html));
});

on("click", "[data-renew]", async (button) => {
  if (!(await isSure(button))) return;
  const link = await ask("renew", { text: button.dataset.renew });
  if (button.dataset.renew === token) location.hash = link.token;
  toast(`The old link has ended. Send ${link.name} the new one.`);
});

on("click", "[data-download]", async ({ dataset }) => {
  const file = await ask("download", { look: currentLook(), text: dataset.download });
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(file), download: dataset.file });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
});

// The input is in no part of the page, as a part may be drawn again while a file is being chosen.
on("click", "[data-upload]", (button) => {
  $("#file").dataset.kind = button.dataset.upload;
  $("#file").click();
});

on("change", "#file", (input) => {
  const [file] = input.files;
  const reader = new FileReader();
  reader.addEventListener("load", () => {
    const data = reader.result.split(",")[1] ?? "";
    input.value = "";
    send(
      "upload",
      { text: file.name, data, is_a_rulebook: input.dataset.kind === "rulebook" },
      `Upload of ${file.name}`,
    );
  });
  reader.addEventListener("error", () => toast(`${file.name} cannot be read.`, { stays: true, failed: true }));
  if (file) reader.readAsDataURL(file);
});

on("submit", "form[data-try]", async (form, event) => {
  event.preventDefault();
  const text = form.elements.text.value;
  const [into, runButton] = [$(".answer", form), $("[value=run]", form)];
  const isPaste = form.dataset.run === "paste";
  into.replaceChildren("Working…");
  runButton.disabled = true;
  if (event.submitter === runButton) {
    await (isPaste ? send("paste", { text }, "Pasted orders", into) : say(text, { turns: {} }, into));
    runButton.disabled = isPaste;
  } else {
    const answer = await ask(form.dataset.try, { look: currentLook(), text }).catch((error) => error);
    into.replaceChildren(answer.message ?? drawn(answer.html));
    runButton.disabled = isPaste && text !== form.elements.text.value;
  }
});

on("input", "form[data-try]", (form) => {
  // A paste is run only as it was last shown.
  if (form.dataset.run === "paste") $("[value=run]", form).disabled = true;
  sessionStorage.setItem(form.dataset.run, form.elements.text.value);
});

for (const form of document.querySelectorAll("form[data-try]")) {
  form.elements.text.value = sessionStorage.getItem(form.dataset.run) ?? "";
}
