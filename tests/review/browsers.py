"""Starts Chromium or Firefox without a screen, and without their own use of the network."""

import os
import shutil

from selenium import webdriver

# Selenium Manager is never run, as each driver's path is given. These hold it in check if it is.
os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
_CHROMIUM_FLAGS = (
    *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"),
    *("disable-background-networking", "disable-component-update", "disable-smooth-scrolling"),
    "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "blink-settings=primaryPointerType=4,availablePointerTypes=4",  # A mouse.
)
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "general.smoothScroll": False,
    "ui.primaryPointerCapabilities": 6,  # A mouse.
}


def is_installed(name):
    return all(map(shutil.which, PROGRAMS[name]))


def start(name):
    browser, driver = map(shutil.which, PROGRAMS[name])
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location = browser
    if name == "chromium":
        for flag in (*_CHROMIUM_FLAGS, *["no-sandbox"] * (os.geteuid() == 0)):
            options.add_argument(f"--{flag}")
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options.add_argument("-headless")
    options.enable_bidi = True
    for preference, value in _FIREFOX_PREFERENCES.items():
        options.set_preference(preference, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def resize(driver, width, height):
    """The page itself, since neither browser makes a window as narrow as a phone."""
    size = {"width": width, "height": height}
    if driver.name == "firefox":
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
    else:
        metrics = size | {"deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
