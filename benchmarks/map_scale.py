"""Whether the map stays smooth on a large library.

python -m benchmarks.map_scale LIBRARY

It times the clusters of many views against a page of the grid. Then it zooms and pans in Chromium, and times the frames
against those of the same flight over a map with no photos on it. The library is only read.
"""

from __future__ import annotations

import argparse
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.sentences import PAGE
from benchmarks.serving import serving
from benchmarks.timing import milliseconds, spread
from kg.reader import Reader
from kg.search.areas import in_area
from kg.search.query import InArea
from kg.search.searcher import Searcher

_WINDOW = 1500, 900
"""Of the area that a map on a laptop asks for, in pixels."""
_WORLD = in_area(-90, -180, 90, 180)
_NO_PHOTOS = "not has:position"
# One step a frame: in on a point, to and fro, and out again. It gives the milliseconds between frames.
_FLIGHT = """async ([clientX, clientY]) => {
  const [surface, gaps] = [document.getElementById("map-surface"), []];
  let last = await new Promise(requestAnimationFrame);
  for (let step = 0; step < 360; step++) {
    if (step < 150 || step >= 210) surface.dispatchEvent(new WheelEvent("wheel", { clientX, clientY, deltaY: step < 150 ? -15 : 15 }));
    else if (step % 10 === 0) surface.dispatchEvent(new KeyboardEvent("keydown", { key: step < 180 ? "ArrowLeft" : "ArrowRight" }));
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""  # noqa: E501


def _views(searcher: Searcher) -> Iterator[tuple[InArea, int]]:
    """At each zoom, around the places with the most photos."""
    for cluster in searcher.clusters("", _WORLD, 5)[:8]:
        for zoom in range(2, 16):
            across, down = (side / 2 * 360 / (256 << zoom) for side in _WINDOW)
            west, east = ((cluster.longitude + way * across + 180) % 360 - 180 for way in (-1, 1))
            west, east = (west, east) if across < 180 else (-180, 180)
            yield in_area(max(cluster.latitude - down, -90), west, min(cluster.latitude + down, 90), east), zoom


def _time_clusters(root: Path) -> None:
    with Reader(root) as reader:
        searcher = Searcher(reader)
        extent, views = searcher.extent(""), list(_views(searcher))
        print(f"{extent.located:,} of {extent.total:,} photos have a position")
        pages = [milliseconds(searcher.search, "", PAGE, offset) for offset in range(50)]
        times = [milliseconds(searcher.clusters, "", *view) for view in views]
        most = max(len(searcher.clusters("", *view)) for view in views)
    print(f"A page of the grid: {spread(pages)}")
    print(f"A view's clusters, {most} at most: {spread(times)}")
    print(f"  p95 over a page's: {np.percentile(times, 95) / np.percentile(pages, 95):.1f}")


def _time_frames(page: Page, address: str) -> None:
    page.goto(address)
    with page.expect_response("**/api/map/towns*"):
        page.click("#map-toggle")
    box = page.locator(".marker").first.bounding_box()
    assert box
    target = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
    page.evaluate(_FLIGHT, target)  # It fetches the finer outlines.
    with_photos = page.evaluate(_FLIGHT, target)
    page.fill("#search", _NO_PHOTOS)
    page.keyboard.press("Enter")
    page.locator(".marker").first.wait_for(state="detached")
    without = page.evaluate(_FLIGHT, target)
    print(f"Frames with the photos: {spread(with_photos)}")
    print(f"Frames with none: {spread(without)}")
    print(f"  mean with over mean without: {np.mean(with_photos) / np.mean(without):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    root = parser.parse_args().library
    _time_clusters(root)
    with serving(root) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(300_000)
        _time_frames(page, address)


if __name__ == "__main__":
    main()
