#!/usr/bin/python3
"""Opens reports in headless Chromium, and uses each as a reader would."""

import argparse
import base64
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

Browser = webdriver.Chrome
Faults = Iterator[str]
WIDE, NARROW = (1360, 900), (380, 800)

# The titles of the charts that have no pixel in the colour of any of their series.
BLANK_CHARTS = """
return [...document.querySelectorAll('figure')].filter((figure) => {
  const canvas = figure.querySelector('canvas'), chart = Chart.getChart(canvas);
  if (!chart) return true;
  const {left, top, width, height} = chart.chartArea, scale = chart.currentDevicePixelRatio;
  const {data} = canvas.getContext('2d').getImageData(
      (left - 3) * scale, (top - 3) * scale, (width + 6) * scale, (height + 6) * scale);
  const inks = new Set(chart.data.datasets.map((set) => parseInt(set.borderColor.slice(1), 16)));
  for (let at = 0; at < data.length; at += 4) {
    if (inks.has(data[at] << 16 | data[at + 1] << 8 | data[at + 2])) return false;
  }
  return true;
}).map((figure) => figure.querySelector('figcaption').textContent);
"""

# The heading of a column with unequal figures; one that mixes units, if there is one.
SORTABLE = """
const columns = [...document.querySelectorAll('section > .sheet th.figure')].map((heading) => {
  const cells = [...heading.closest('table').tBodies[0].rows]
      .map((row) => row.cells[heading.cellIndex].textContent);
  return {heading, cells, units: new Set(cells.map((cell) => cell.split(' ')[1])).size};
}).filter(({cells}) => new Set(cells).size > 1 &&
    cells.every((cell) => /^[\\d,.]+( (µs|ms|s|B|kB|MB))?$/.test(cell)));
return columns.sort((a, b) => b.units - a.units)[0]?.heading;
"""
COLUMN = """
return [...arguments[0].closest('table').tBodies[0].rows]
    .map((row) => row.cells[arguments[0].cellIndex].textContent);
"""
UNITS = {"": 1, "µs": 1e-3, "ms": 1, "s": 1e3, "B": 1, "kB": 1e3, "MB": 1e6}


def start_browser() -> Browser:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or sys.exit("chromium is not installed")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "hide-scrollbars"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = shutil.which("chromedriver") or sys.exit("chromium-driver is not installed")
    return webdriver.Chrome(service=Service(driver), options=options)


def emulate(browser: Browser, size: tuple[int, int], scheme: str = "light") -> None:
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def blank_charts(browser: Browser) -> Faults:
    for title in browser.execute_script(BLANK_CHARTS):
        yield f"the chart '{title}' is blank"


def hovering(browser: Browser) -> Faults:
    for canvas in browser.find_elements(By.CSS_SELECTOR, "section > .plots canvas")[:1]:
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
        ActionChains(browser, duration=0).move_to_element(canvas).perform()
        line = WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(
            "return Chart.getChart(arguments[0]).tooltip.body?.[0]?.lines[0]", canvas))
        figures = browser.execute_script(
            "return [...arguments[0].closest('figure').querySelectorAll('td')]"
            ".map((cell) => cell.textContent)", canvas)
        if line.rpartition(": ")[2] not in figures:
            yield f"hovering shows '{line}', which is not among the chart's figures"


def value_of(cell: str) -> float:
    number, _, unit = cell.partition(" ")
    return float(number.replace(",", "")) * UNITS[unit]


def sorting(browser: Browser) -> Faults:
    heading = browser.execute_script(SORTABLE)
    if heading is None:
        yield "no table has a column of figures to sort"
        return
    values = [value_of(cell) for cell in browser.execute_script(COLUMN, heading)]
    for falling in (True, False):
        heading.find_element(By.TAG_NAME, "button").click()
        cells = browser.execute_script(COLUMN, heading)
        if [value_of(cell) for cell in cells] != sorted(values, reverse=falling):
            yield f"'{heading.text}' sorts as {cells}"


def copying(browser: Browser) -> Faults:
    for block in browser.find_elements(By.CSS_SELECTOR, "[open] > .code, section > .code")[:1]:
        browser.execute_cdp_cmd("Browser.grantPermissions", {
            "permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
        block.find_element(By.TAG_NAME, "button").click()
        copied = browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])")
        if copied != block.find_element(By.TAG_NAME, "code").get_property("textContent"):
            yield f"the Copy button copied '{copied}'"


def links(browser: Browser) -> Faults:
    for target in browser.execute_script(
            "return [...document.links].map((link) => link.hash)"
            ".filter((hash) => !document.getElementById(hash.slice(1)))"):
        yield f"the link '{target}' leads nowhere"


def on_a_phone_in_the_dark(browser: Browser) -> Faults:
    emulate(browser, NARROW, "dark")
    if (width := browser.execute_script("return document.documentElement.scrollWidth")) > NARROW[0]:
        yield f"the page is {width} pixels wide on a screen of {NARROW[0]}"
    yield from blank_charts(browser)


def on_paper(browser: Browser) -> Faults:
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    yield from blank_charts(browser)
    if browser.find_elements(By.CSS_SELECTOR, ".card:not([open])"):
        yield "a card stays folded on paper"
    browser.execute_script("dispatchEvent(new Event('afterprint'))")


def logs(browser: Browser) -> Faults:
    for entry in browser.get_log("browser"):
        if entry["level"] == "SEVERE":
            yield "the console says: " + entry["message"]
    for entry in browser.get_log("performance"):
        event = json.loads(entry["message"])["message"]
        if event["method"] != "Network.requestWillBeSent":
            continue
        url, page = event["params"]["request"]["url"], event["params"]["documentURL"]
        if page == browser.current_url and url != page and not url.startswith("data:"):
            yield "it asked for " + url


CHECKS: list[Callable[[Browser], Faults]] = [
    blank_charts, hovering, sorting, copying, links, on_a_phone_in_the_dark, on_paper, logs]


def text_faults(browser: Browser, text: str) -> Faults:
    if text not in browser.find_element(By.TAG_NAME, "main").get_property("textContent"):
        yield f"it does not show '{text}' as text"
    if browser.find_elements(By.CSS_SELECTOR, ":is(header, nav, main) :is(script, img)"):
        yield "text has become markup"


def save_pictures(browser: Browser, stem: Path) -> None:
    for name, size, scheme in (("wide", WIDE, "light"), ("narrow", NARROW, "dark")):
        emulate(browser, size, scheme)
        height = browser.execute_script("return document.documentElement.scrollHeight")
        emulate(browser, (size[0], min(height, 8000)), scheme)
        browser.execute_script("scrollTo(0, 0)")
        browser.save_screenshot(f"{stem}-{name}.png")
    Path(f"{stem}.pdf").write_bytes(base64.b64decode(browser.print_page()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path, metavar="report.html")
    parser.add_argument("--shows", metavar="TEXT", help="text that each page must show as it is")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="save screenshots and a PDF")
    arguments = parser.parse_args()
    failed = 0
    with start_browser() as browser:
        for page in arguments.pages:
            emulate(browser, WIDE)
            browser.get(page.resolve().as_uri())
            faults = [fault for check in CHECKS for fault in check(browser)]
            if arguments.shows:
                faults += text_faults(browser, arguments.shows)
            charts = len(browser.find_elements(By.TAG_NAME, "canvas"))
            print(f"{page}: {charts} charts, {len(faults)} faults", *faults, sep="\n  ")
            failed += bool(faults)
            if arguments.pictures:
                browser.refresh()
                save_pictures(browser, arguments.pictures / page.resolve().parent.name)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
