// Helps with a workload's boxes. A page may have several sets of them, each with its own prefix.
(() => {
  if (document.documentElement.dataset.workloads) return;
  document.documentElement.dataset.workloads = "ready";
  const beside = (task, name) => task.form.elements[task.name.replace(/task$/, name)];

  function offerWhatSuits(task) {
    const [offload, precision, bits] = ["offload", "precision", "bits_per_weight"].map((name) => beside(task, name));
    const wasQlora = task.querySelector("[selected]")?.value === "qlora";
    const isLeftOver = precision?.selectedOptions[0]?.defaultSelected && !bits.value;
    if (wasQlora && task.value !== "qlora" && isLeftOver) precision.value = "";
    for (const option of offload?.querySelectorAll("[data-tasks]") ?? []) {
      const suits = !task.value || option.dataset.tasks.split(" ").includes(task.value);
      if (option.selected && !suits) offload.value = "auto";
      option.hidden = option.disabled = !suits;
    }
  }

  // This listens on the way down, so that a live preview sees the offload as it is left.
  document.addEventListener("input", (event) => {
    const { target } = event;
    if (target.form && /(^|-)task$/.test(target.name)) offerWhatSuits(target);
    const said = target.id && document.querySelector(`[data-model="${target.id}"] + *`);
    if (said && event.isTrusted) said.textContent = "";
  }, true);

  document.addEventListener("click", async ({ target }) => {
    if (!target.matches("[data-look-up]")) return;
    const model = document.getElementById(target.dataset.model);
    const said = target.nextElementSibling;
    said.textContent = "Looking it up…";
    target.disabled = true;
    try {
      const body = new URLSearchParams({ model: model.value });
      said.textContent = (await (await fetch(target.dataset.lookUp, { method: "POST", body })).json()).message;
    } catch {
      said.textContent = "We could not look it up just now. Try again later.";
    }
    target.disabled = false;
    model.dispatchEvent(new Event("input", { bubbles: true }));
  });

  document.addEventListener("DOMContentLoaded", () => {
    for (const button of document.querySelectorAll("[data-look-up]")) button.hidden = false;
  });
})();
