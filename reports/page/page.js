// Sorting, copying and printing. The page reads well without any of it.
(() => {
  "use strict";

  // What model/units.cpp writes after a number.
  const UNITS = {
    µs: 1e-3, ms: 1, s: 1e3, min: 6e4, h: 36e5, days: 864e5, years: 31557.6e6,
    kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12,
  };
  const RANKS = { critical: 1, warning: 2, note: 3 };
  const names = new Intl.Collator("en", { numeric: true });

  /** Of "2 MB → 3 MB", the last figure. @param {string} text @returns {number} NaN for words */
  function valueOf(text) {
    const figure = /^([-+]?\d[\d,]*\.?\d*) ?([a-zµ]*)/i.exec(text.split("→").pop().trim());
    if (!figure) return Object.hasOwn(RANKS, text) ? RANKS[text] : NaN;
    const factor = Object.hasOwn(UNITS, figure[2]) ? UNITS[figure[2]] : 1;
    return Number(figure[1].replaceAll(",", "")) * factor;
  }

  /** What was not measured goes last either way. @param {HTMLTableCellElement} heading */
  function sortBy(heading) {
    const order = heading.getAttribute("aria-sort");
    const falls = order ? order === "ascending" : heading.classList.contains("figure");
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", falls ? "descending" : "ascending");
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].map((row) => {
      const text = row.cells[heading.cellIndex].textContent.trim();
      return { row, text, value: valueOf(text), isBlank: text === "" || text === "–" };
    });
    const byValue = rows.every(({ value, isBlank }) => isBlank || !Number.isNaN(value));
    rows.sort(
      (a, b) =>
        a.isBlank - b.isBlank ||
        (falls ? -1 : 1) * (byValue ? a.value - b.value : names.compare(a.text, b.text)),
    );
    body.append(...rows.map(({ row }) => row));
  }

  /** @param {string} words @returns {HTMLButtonElement} */
  const buttonOf = (words) =>
    Object.assign(document.createElement("button"), { type: "button", textContent: words });

  for (const heading of document.querySelectorAll(".sheet th")) {
    if (heading.closest("table").tBodies[0].rows.length < 2) continue;
    heading.replaceChildren(buttonOf(heading.textContent));
    heading.addEventListener("click", () => sortBy(heading));
  }

  /** @param {HTMLElement} code @returns {Promise<boolean>} */
  async function copy(code) {
    try {
      await navigator.clipboard.writeText(code.textContent);
      return true;
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(code);
      return document.execCommand("copy");
    }
  }

  for (const code of document.querySelectorAll(".code code")) {
    const button = buttonOf("Copy");
    button.addEventListener("click", async () => {
      button.textContent = (await copy(code)) ? "Copied" : "Selected";
      setTimeout(() => (button.textContent = "Copy"), 2000);
    });
    code.closest(".code").prepend(button);
  }

  const openTarget = () => {
    const target = document.querySelector("details:target");
    if (target) target.open = true;
  };
  addEventListener("hashchange", openTarget);
  addEventListener("load", openTarget);

  /** @type {HTMLDetailsElement[]} */
  let unfolded = [];
  addEventListener("beforeprint", () => {
    document.documentElement.classList.add("paper");
    unfolded = [...document.querySelectorAll("details.card:not([open])")];
    for (const card of unfolded) card.open = true;
  });
  addEventListener("afterprint", () => {
    document.documentElement.classList.remove("paper");
    for (const card of unfolded) card.open = false;
  });
})();
