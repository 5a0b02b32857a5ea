// Draws each figure with Chart.js, from the table that holds its figures as text.
(() => {
  "use strict";

  /**
   * @typedef {{label: string, least: number, most: number, logarithmic: boolean,
   *            ticks: [number, string][]}} Axis
   * @typedef {{label: string, from: number, to: number, isFault: boolean}} Span
   * @typedef {{label: string, value: number, onX: boolean}} Mark
   * @typedef {{kind: string, x: Axis, y: Axis, spans: Span[], marks: Mark[]}} Settings
   * @typedef {{x: number, y: ?number, xText: string, yText: string}} Point
   */

  // Series differ in stroke and symbol as well as in colour.
  const DASHES = [[], [7, 3], [2, 3], [9, 3, 2, 3], [4, 4], [12, 4]];
  const SYMBOLS = ["circle", "rect", "triangle", "rectRot", "crossRot", "star"];
  const HEIGHT = 230;
  const PAPER_WIDTH = 400;
  const root = document.documentElement;

  /** @param {string} name @returns {string} */
  const colour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`).trim();

  /**
   * @param {HTMLTableElement} table @param {number} column @param {Settings} settings
   * @returns {Point[]}
   */
  function pointsOf(table, column, settings) {
    const hasNoZero = settings.y.logarithmic || settings.kind === "columns";
    return [...table.tBodies[0].rows]
      .filter((row) => "value" in row.cells[column].dataset)
      .map(({ cells }) => {
        const y = Number(cells[column].dataset.value);
        return {
          x: Number(cells[0].dataset.value),
          y: Number.isFinite(y) && !(hasNoZero && y <= 0) ? y : null,
          xText: cells[0].textContent,
          yText: cells[column].textContent,
        };
      });
  }

  /** @param {HTMLTableElement} table @param {Settings} settings @returns {object[]} */
  function datasetsOf(table, settings) {
    return [...table.tHead.rows[0].cells].slice(1).map((heading, at) => {
      const data = pointsOf(table, at + 1, settings);
      const isProjected = "projected" in heading.dataset;
      const hasDots = settings.kind === "dots" && !isProjected;
      /** @param {number} index @returns {boolean} */
      const isGap = (index) => !data[index] || data[index].y == null;
      const standsAlone = (index) => isGap(index - 1) && isGap(index + 1);
      const ink = colour(`series${at % DASHES.length}`);
      return {
        label: heading.textContent,
        data,
        borderColor: ink,
        backgroundColor: settings.kind === "columns" || hasDots ? ink : "transparent",
        borderWidth: settings.kind === "columns" ? 0 : 1.8,
        borderDash: isProjected ? [5, 5] : hasDots ? [] : DASHES[at % DASHES.length],
        pointStyle: hasDots ? SYMBOLS[at % SYMBOLS.length] : "line",
        pointRadius: ({ dataIndex }) => (hasDots ? 4 : standsAlone(dataIndex) ? 2 : 0),
        pointHoverRadius: 6,
        minBarLength: 2, // one slow call in a million is what a reader looks for
        maxBarThickness: 22,
        categoryPercentage: 1,
      };
    });
  }

  /** @param {Axis} axis @param {boolean} hasGrid @returns {object} */
  function scaleOf(axis, hasGrid) {
    const words = new Map(axis.ticks);
    return {
      type: axis.logarithmic ? "logarithmic" : "linear",
      min: axis.least,
      max: axis.most,
      offset: false,
      title: { display: axis.label !== "", text: axis.label, color: colour("muted") },
      grid: {
        offset: false,
        drawOnChartArea: hasGrid,
        color: colour("rule"),
        borderColor: colour("rule"),
      },
      afterBuildTicks: (scale) => (scale.ticks = axis.ticks.map(([value]) => ({ value }))),
      ticks: { color: colour("muted"), maxRotation: 0, callback: (value) => words.get(value) },
    };
  }

  /** Shades phases and faults, and names each where its name has room. @param {Span[]} spans */
  function drawSpans({ ctx, chartArea: area, scales }, spans) {
    /** @param {number} value @returns {number} */
    const place = (value) =>
      Math.min(Math.max(scales.x.getPixelForValue(value), area.left), area.right);
    const taken = [];
    for (const span of [...spans].sort((a, b) => b.isFault - a.isFault)) {
      const left = place(span.from);
      const width = Math.max(place(span.to) - left, 2);
      ctx.fillStyle = colour(span.isFault ? "bad" : "muted");
      ctx.globalAlpha = width === 2 ? 0.45 : span.isFault ? 0.25 : 0.12;
      ctx.fillRect(left, area.top, width, area.height);
      ctx.globalAlpha = 1;
      const label = span.isFault ? `▼ ${span.label}` : span.label;
      const length = ctx.measureText(label).width;
      const start = Math.min(left - (span.isFault ? 4 : 0), area.right - length);
      if (taken.some(([from, to]) => start < to && start + length > from)) continue;
      taken.push([start - 4, start + length + 4]);
      ctx.fillText(label, start, area.top - 5);
    }
  }

  /** @param {Mark[]} marks */
  function drawMarks({ ctx, chartArea: area, scales }, marks) {
    ctx.fillStyle = ctx.strokeStyle = colour("ink");
    ctx.setLineDash([3, 3]);
    let line = 0;
    for (const { label, value, onX } of marks) {
      const at = scales[onX ? "x" : "y"].getPixelForValue(value);
      const length = ctx.measureText(label).width;
      ctx.beginPath();
      ctx.moveTo(onX ? at : area.left, onX ? area.top : at);
      ctx.lineTo(onX ? at : area.right, onX ? area.bottom : at);
      ctx.stroke();
      if (onX) {
        const start = at + length + 4 < area.right ? at + 4 : at - length - 4;
        ctx.fillText(label, start, area.top + 13 * ++line);
      } else {
        ctx.fillText(label, area.left + 4, at - 4);
      }
    }
  }

  /** @param {Settings} settings @returns {object} a plugin */
  function annotations(settings) {
    /** @param {Function} paint @param {(Span|Mark)[]} items @returns {Function} */
    const hook = (paint, items) => (chart) => {
      chart.ctx.save();
      chart.ctx.font = `11px ${Chart.defaults.font.family}`;
      paint(chart, items);
      chart.ctx.restore();
    };
    return {
      id: "annotations",
      beforeDatasetsDraw: hook(drawSpans, settings.spans),
      afterDatasetsDraw: hook(drawMarks, settings.marks),
    };
  }

  /** @param {HTMLElement} figure @param {number} width */
  function draw(figure, width) {
    /** @type {Settings} */
    const settings = JSON.parse(figure.dataset.chart);
    const datasets = datasetsOf(figure.querySelector("table"), settings);
    const canvas = figure.querySelector("canvas");
    const drawn = Chart.getChart(canvas);
    if (drawn) drawn.destroy();
    Object.assign(canvas, { width, height: HEIGHT });
    new Chart(canvas, {
      type: settings.kind === "columns" ? "bar" : "line",
      data: { datasets },
      plugins: [annotations(settings)],
      options: {
        responsive: false,
        animation: false,
        devicePixelRatio: Math.max(devicePixelRatio, 2), // sharp on paper too
        layout: { padding: { top: 18, right: 8 } },
        interaction: { mode: "nearest", axis: "x", intersect: false },
        scales: { x: scaleOf(settings.x, false), y: scaleOf(settings.y, true) },
        plugins: {
          legend: {
            display: datasets.length > 1,
            position: "bottom",
            labels: {
              color: colour("ink"),
              generateLabels: (chart) =>
                Chart.defaults.plugins.legend.labels.generateLabels(chart).map((label, at) => ({
                  ...label,
                  lineDash: datasets[at].borderDash,
                })),
              usePointStyle: settings.kind !== "columns",
              pointStyleWidth: settings.kind === "lines" ? 28 : undefined,
              boxHeight: 8,
            },
          },
          tooltip: {
            displayColors: false,
            callbacks: {
              title: (items) => items.length && `${items[0].raw.xText} ${settings.x.label}`,
              label: ({ dataset, raw }) => `${dataset.label}: ${raw.yText}`,
            },
          },
        },
      },
    });
  }

  /** @type {Map<HTMLElement, number>} the width that each was last drawn at */
  const widths = new Map();

  /** @param {boolean} evenIfUnchanged */
  function drawAll(evenIfUnchanged) {
    const onPaper = root.classList.contains("paper");
    const wanted = [...document.querySelectorAll("figure[data-chart]")].map((figure) => [
      figure,
      (!onPaper && figure.querySelector(".canvas").clientWidth) || PAPER_WIDTH,
    ]);
    for (const [figure, width] of wanted) {
      if (evenIfUnchanged || widths.get(figure) !== width) draw(figure, width);
      widths.set(figure, width);
    }
  }

  root.classList.add("charts");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.font.size = 11;
  drawAll(true);
  addEventListener("resize", () => drawAll(false));
  addEventListener("toggle", () => drawAll(false), true);
  addEventListener("beforeprint", () => drawAll(true));
  addEventListener("afterprint", () => drawAll(true));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll(true));
})();
