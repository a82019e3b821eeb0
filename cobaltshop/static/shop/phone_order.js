// Keeps the verdicts, the date and the total current while a quote or an order is typed.
(() => {
  const PAUSE_MS = 250;
  const PATIENCE_MS = 8000;
  const form = document.querySelector("[data-preview]");
  const { seen, visit, find } = form.elements;
  const check = form.querySelector("[value=check]");
  const draftKey = `order-form:${visit.value}`;
  const drawn = new Map();
  let timer, waitingButton;
  let edits = 0;
  let isCurrent = true;
  let guessAgain = false;

  const typedFields = () => [...form.elements].filter((field) => field.name && field.matches("input:not([type=hidden]), select, textarea"));
  const valueIn = (field) => field.type === "checkbox" ? "checked" : "value";

  // A browser may refuse storage, and the form must work all the same.
  function withStorage(use) {
    try { return use(sessionStorage); } catch { return null; }
  }

  function keepDraft() {
    const draft = Object.fromEntries(typedFields().map((field) => [field.name, field[valueIn(field)]]));
    withStorage((storage) => storage.setItem(draftKey, JSON.stringify(draft)));
  }

  function restoreDraft() {
    const draft = withStorage((storage) => JSON.parse(storage.getItem(draftKey)));
    for (const field of typedFields()) {
      if (!draft || !(field.name in draft) || field[valueIn(field)] === draft[field.name]) continue;
      field[valueIn(field)] = draft[field.name];
      field.closest("details")?.setAttribute("open", "");
    }
    return Boolean(draft);
  }

  function swap(fresh) {
    const part = form.querySelector(`[data-part="${fresh.dataset.part}"]`);
    if (!part || drawn.get(part) === fresh.innerHTML || part.querySelector("select:focus")) return;
    const wasOpen = part.querySelector("details")?.open;
    drawn.set(part, fresh.innerHTML);
    part.replaceChildren(...fresh.childNodes);
    if (wasOpen) part.querySelector("details")?.setAttribute("open", "");
  }

  async function ask() {
    const body = new URLSearchParams(new FormData(form));
    if (guessAgain) body.delete("same_person");
    try {
      const signal = AbortSignal.timeout(PATIENCE_MS);
      const reply = await fetch(form.dataset.preview, { method: "POST", body, signal, redirect: "manual" });
      return new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[data-seen]");
    } catch {
      return null;
    }
  }

  async function refresh() {
    clearTimeout(timer);
    const asked = ++edits;
    const answer = await ask();
    if (asked !== edits) return;
    isCurrent = true;
    check.hidden = form.querySelector("[data-stale]").hidden = Boolean(answer);
    form.querySelector("aside").classList.toggle("stale", !answer);
    if (answer) {
      answer.querySelectorAll("[data-part]").forEach(swap);
      guessAgain = false;
      // A warning that arrives after Save was pressed has not been read, so the shop must refuse.
      const isNew = (warning) => !form.dataset.warnings.includes(warning);
      if (!(waitingButton && answer.dataset.warnings.split(" ").some(isNew))) seen.value = answer.dataset.seen;
      form.dataset.warnings = answer.dataset.warnings;
    }
    const button = waitingButton;
    waitingButton = null;
    if (button) form.requestSubmit(button);
  }

  function edited({ target }) {
    if (target === find) return keepDraft();
    // The answer to "the same person?" was about the name as it stood then.
    if (target.name === "name" || target.name === "same_person") guessAgain = target.name === "name";
    target.removeAttribute("aria-invalid");
    target.closest(".field")?.querySelector(".errorlist")?.remove();
    keepDraft();
    edits += 1;
    isCurrent = false;
    waitingButton = null;
    clearTimeout(timer);
    timer = setTimeout(refresh, PAUSE_MS);
  }

  form.addEventListener("input", edited);

  form.addEventListener("submit", (event) => {
    const button = event.submitter;
    if (button?.value === "enter") {
      event.preventDefault();
      // A form ignores a second submission until the first one's event is over.
      if (document.activeElement === find) setTimeout(() => document.getElementById("find-button").click());
      else if (!isCurrent) refresh();
    } else if (button?.matches("[data-saves]") && !isCurrent) {
      event.preventDefault();
      waitingButton = button;
      refresh();
    } else {
      // From here the shop has what was typed, and Find may change it.
      withStorage((storage) => storage.removeItem(draftKey));
    }
  });

  addEventListener("pageshow", (event) => {
    const arrival = performance.getEntriesByType("navigation")[0]?.type;
    const isReturn = event.persisted || arrival !== "navigate";
    if (restoreDraft() || isReturn) {
      isCurrent = false;
      refresh();
    } else if (location.hash.startsWith("#line-")) {
      requestAnimationFrame(() => {
        const added = document.getElementById(location.hash.slice(1));
        added?.scrollIntoView();
        added?.querySelector("select").focus({ preventScroll: true });
      });
    }
  });

  check.hidden = true;
  // With the visit in the address, Back finds what was typed, or learns that it has been saved.
  history.replaceState(null, "", form.getAttribute("action") + location.hash);
})();
