"""One page in a headless Chromium, which any thread may use."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

from playwright.sync_api import Error, Page, sync_playwright

from mobile_explorer_core._basics.errors import DeviceError, UsageError

Value = TypeVar("Value")

#: In CSS pixels. MobileGym lays its apps out for this size.
VIEWPORT = (360, 800)
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_LOAD_MILLISECONDS = 120_000


class Browser:
    """Playwright answers only the thread that started it, so it gets a thread of its own."""

    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._thread = ThreadPoolExecutor(1, "browser")
        self._opened = ExitStack()
        try:
            self._call(self._launch)
        except BaseException:
            self.close()
            raise

    def load(self, url: str) -> None:
        self._call(lambda: self._page.goto(url, timeout=_LOAD_MILLISECONDS))

    def evaluate(self, script: str, argument: object = None) -> Any:
        """Run a JavaScript function in the page. The argument reaches it as data."""
        return self._call(lambda: self._page.evaluate(script, argument))

    def on_page(self, job: Callable[[Page], Value]) -> Value:
        return self._call(lambda: job(self._page))

    def picture(self) -> bytes:
        return self._call(lambda: self._page.screenshot(type="jpeg", quality=85, caret="initial"))

    def close(self) -> None:
        with suppress(DeviceError):
            self._call(self._opened.close)
        self._thread.shutdown()

    def _launch(self) -> None:
        chromium = self._opened.enter_context(sync_playwright()).chromium
        own = Path(chromium.executable_path).exists()
        installed = None if own else next(filter(None, map(shutil.which, _BROWSERS)), None)
        if not own and installed is None:
            raise UsageError(
                "MobileGym needs a browser. Install Chromium, or run: playwright install chromium"
            )
        # A page that is drawn at this scale already need not be drawn again for each picture.
        options = ["--disable-gpu", f"--force-device-scale-factor={self._scale}"]
        browser = chromium.launch(executable_path=installed, args=options, handle_sigint=False)
        self._opened.callback(browser.close)
        self._page = browser.new_page(
            viewport={"width": VIEWPORT[0], "height": VIEWPORT[1]},
            device_scale_factor=self._scale,
            is_mobile=True,
            has_touch=True,
        )

    def _call(self, job: Callable[[], Value]) -> Value:
        try:
            future = self._thread.submit(job)
        except RuntimeError as error:
            raise DeviceError("MobileGym's browser has been closed.") from error
        try:
            return future.result()
        except Error as error:
            cause = error.message.splitlines()[0]
            raise DeviceError(f"MobileGym's browser failed: {cause}") from error
