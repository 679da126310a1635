"""Chromium and Firefox for tests and benchmarks: with no screen, and no network of their own."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver

# Selenium Manager is never run, as each driver's path is given. These hold it in check if it is.
os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
_CHROMIUM_FLAGS = (
    *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"),
    *("disable-background-networking", "disable-component-update", "disable-smooth-scrolling"),
    "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "blink-settings=primaryPointerType=4,availablePointerTypes=4",  # A mouse.
)
_FIREFOX_PREFERENCES: dict[str, int] = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "general.smoothScroll": False,
    "ui.primaryPointerCapabilities": 6,  # A mouse.
}


def is_installed(name: str) -> bool:
    return all(map(shutil.which, PROGRAMS[name]))


def start(name: str) -> WebDriver:
    browser, driver = (shutil.which(program) or program for program in PROGRAMS[name])
    return _chromium(browser, driver) if name == "chromium" else _firefox(browser, driver)


def _chromium(browser: str, driver: str) -> WebDriver:
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in _CHROMIUM_FLAGS:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # It refuses to start as root otherwise.
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox(browser: str, driver: str) -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    options.add_argument("-headless")
    options.enable_bidi = True
    for preference, value in _FIREFOX_PREFERENCES.items():
        options.set_preference(preference, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def resize(driver: WebDriver, width: int, height: int) -> None:
    """The page itself, since neither browser makes a window as narrow as a phone."""
    size = {"width": width, "height": height}
    if driver.name == "firefox":
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
    else:
        metrics = size | {"deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
