// Keeps the element marked data-live="SECONDS" current, without disturbing whoever is using it.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector("[data-print]")?.addEventListener("click", () => print());

  const live = document.querySelector("[data-live]");
  if (!live) return;
  let shown = live.innerHTML;

  async function refresh() {
    if (document.hidden || live.querySelector(":focus-visible, .more[open]")) return;
    try {
      const reply = await fetch(location.href);
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const fresh = page.querySelector("[data-live]");
      if (fresh && fresh.innerHTML !== shown) live.innerHTML = shown = fresh.innerHTML;
      live.classList.toggle("stale", !fresh);
    } catch {
      live.classList.add("stale");
    }
  }

  setInterval(refresh, live.dataset.live * 1000);
  document.addEventListener("visibilitychange", refresh);
});
