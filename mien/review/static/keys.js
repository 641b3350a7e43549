// Shortcuts. Everything on the page also works without this file.

const find = (selector) => document.querySelector(selector);

function step(by) {
  const links = [...document.querySelectorAll("a.open")];
  const at = links.indexOf(document.activeElement);
  const next = at < 0 ? (find(":target a.open") ?? links[0]) : links[at + by];
  next?.focus();
  next?.scrollIntoView({ block: "center" });
}

const shortcuts = {
  "/": () => find("[type=search]")?.focus(),
  j: () => step(1),
  k: () => step(-1),
  n: () => find("#note")?.focus(),
  u: () => find("[rel=up]")?.click(),
};

let usingKeyboard = false;
addEventListener("pointerdown", () => (usingKeyboard = false));

addEventListener("keydown", (event) => {
  usingKeyboard = true;
  const field = event.target.closest("input, select, textarea");
  const command = event.ctrlKey || event.metaKey;
  if (field && command && event.key === "Enter") field.form.requestSubmit();
  else if (field && event.key === "Escape") field.blur();
  else if (!field && !command && !event.altKey && event.key in shortcuts) {
    event.preventDefault();
    shortcuts[event.key]();
  }
});

// Arrow keys change a menu at every step, so only a choice made with the pointer applies at once.
addEventListener("change", ({ target }) => {
  if (!usingKeyboard && target.matches(".usual select")) target.form.requestSubmit();
});

addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
