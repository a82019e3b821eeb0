// Comforts for staff. Every page works without them.

// This runs before the page is drawn, so that a dark theme never flashes white.
const root = document.documentElement;
root.className = localStorage.getItem("theme") ?? "";
addEventListener("click", (event) => {
  if (!event.target.matches("[data-theme-switch]")) return;
  const isDark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.className = isDark ? "light" : "dark"));
});

// An open More closes at a click elsewhere, or at Escape.
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".more[open]")) menu.open = menu.contains(except);
}
addEventListener("click", (event) => closeMenus(event.target));
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));

// After a press, the page returns to where it was, even by way of the button's own form.
const here = location.pathname + location.search;
addEventListener("click", (event) => {
  const fold = event.target.closest("[data-folds]");
  if (fold) sessionStorage.setItem("pressed", JSON.stringify([fold.pathname + fold.search, scrollY]));
  const button = event.target.closest("a.btn, button");
  const address = button?.getAttribute("formaction") ?? button?.getAttribute("href") ?? "";
  const isOnAForm = document.querySelector("[data-keeps-typing]");
  if (address.includes("/do/") && !isOnAForm) sessionStorage.setItem("pressed", JSON.stringify([here, scrollY]));
});
addEventListener("DOMContentLoaded", () => {
  if (document.querySelector("[data-keeps-typing]")) return;
  const [page, top] = JSON.parse(sessionStorage.getItem("pressed")) ?? [];
  sessionStorage.removeItem("pressed");
  if (page === here) scrollTo(0, top);
  const notices = document.querySelector(".notices");
  if (notices) setTimeout(() => notices.classList.add("read"), 8000);
});

// Back never loses what was typed. A browser will not send a refused form again unasked, and may
// not refill one that it was told not to cache, so each entry in the history carries its own values.
addEventListener("DOMContentLoaded", () => {
  const form = document.querySelector("[data-keeps-typing]");
  if (!form) return;
  const fields = [...form.elements].filter((field) => field.name && !field.matches("button, [type=hidden], [type=file], [type=password]"));
  const isBox = (field) => field.matches("[type=checkbox], [type=radio]");
  const keyOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.name);
  const typed = history.state?.typed ?? {};
  for (const field of fields.filter((each) => keyOf(each) in typed)) {
    field[isBox(field) ? "checked" : "value"] = typed[keyOf(field)];
  }
  // What was typed goes with the version that it was typed against, so a colleague's change is noticed.
  const seen = [...form.querySelectorAll("[name=version], [name=opened_with], [name=opened_at], [name=page_key], [name=seen], [name=facts]")];
  for (const field of seen) field.value = typed[field.name] ?? field.value;
  function keep() {
    const values = [...fields, ...seen].map((field) => [keyOf(field), isBox(field) ? field.checked : field.value]);
    history.replaceState({ typed: Object.fromEntries(values) }, "", location.href);
  }
  form.addEventListener("input", keep);
  if (form.dataset.keepsTyping === "posted") keep();
});

// A second tap would abandon the first tap's request. The shop ignores a repeat in any case.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post" || event.submitter?.formTarget) return;
  if (Date.now() - form.dataset.sentAt < 3000) event.preventDefault();
  else form.dataset.sentAt = Date.now();
});
addEventListener("pageshow", () => {
  for (const form of document.forms) delete form.dataset.sentAt;
});

// Back would otherwise lead to the browser's warning about sending a form again.
addEventListener("submit", (event) => {
  if (event.submitter?.matches("[data-final]")) history.replaceState(null, "", location.href);
});

// What is typed in one call's form must outlast a press in another's, and a quote's note a detour.
document.addEventListener("DOMContentLoaded", () => {
  for (const box of document.querySelectorAll("[data-draft]")) {
    const key = `draft:${box.form.id}`;
    box.value = sessionStorage.getItem(key) ?? box.value;
    box.addEventListener("input", () => sessionStorage.setItem(key, box.value));
    box.form.addEventListener("submit", () => sessionStorage.removeItem(key));
  }
});

// Enter presses a form's first button, unless the field names another.
addEventListener("keydown", (event) => {
  const button = event.key === "Enter" && event.target.dataset?.enterPresses;
  if (!button) return;
  event.preventDefault();
  document.getElementById(button).click();
});

// The margin follows a discount or a price as it is typed. Each pound or percent moves it by a set amount.
addEventListener("DOMContentLoaded", () => {
  const output = document.querySelector("[data-margin]");
  const field = output?.closest("form").elements[output.dataset.field];
  if (!field) return;
  const { sale, cost, perUnit, from } = output.dataset;
  const pounds = new Intl.NumberFormat("en-GB", { style: "currency", currency: "GBP" });
  function show() {
    const net = Number(sale) + (Number(field.value.replace(/[£,%]/g, "")) - from) * perUnit;
    const share = net > 0 ? ` (${((100 * (net - cost)) / net).toFixed(1)}%)` : "";
    output.textContent = Number.isNaN(net) ? "not known" : pounds.format(net - cost) + share;
    output.classList.toggle("late", net < cost);
  }
  field.addEventListener("input", show);
  if (field.value !== from) show();
});

// An absence's last day keeps up with its first.
addEventListener("input", (event) => {
  const last = event.target.name === "first_date" && event.target.form.elements.last_date;
  if (last && last.value < event.target.value) last.value = event.target.value;
});
