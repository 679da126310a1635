"""The review page as a user works it: by real clicks and keys."""

import contextlib

from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.keys import Keys
from support import wait_for

_VISIBLE = "[...document.querySelectorAll(arguments[0])].filter(it => it.checkVisibility())"
_SECONDS = 60


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, address):
        self.driver.get(address)
        self.wait_until_loaded()

    def reload(self):
        self.driver.refresh()
        self.wait_until_loaded()

    def wait_until_loaded(self):
        wait_for(lambda: self.count("#grid[aria-busy=false]"), _SECONDS)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def count(self, selector):
        return self.run("return document.querySelectorAll(arguments[0]).length", selector)

    def texts(self, selector):
        """Of those that are visible."""
        return self.run(f"return {_VISIBLE}.map(it => it.textContent.trim())", selector)

    def names(self, cards=".card"):
        return self.texts(f"{cards} .name")

    def expect(self, selector, texts):
        with contextlib.suppress(AssertionError):
            wait_for(lambda: self.texts(selector) == texts, _SECONDS)
        assert (shown := self.texts(selector)) == texts, shown

    def expect_words(self, selector, words):
        with contextlib.suppress(AssertionError):
            wait_for(lambda: words in " ".join(self.texts(selector)), _SECONDS)
        assert words in (shown := " ".join(self.texts(selector))), shown

    def find(self, selector, text=""):
        """Waits for the first visible one that holds the text."""
        script = f"return {_VISIBLE}.find(it => it.textContent.includes(arguments[1]))"
        return wait_for(lambda: self.run(script, selector, text), _SECONDS)

    def card(self, name, part="img"):
        """A part of the photo's card, scrolled clear of the dock."""
        card = self.find(".card", name)
        self.run("arguments[0].scrollIntoView({block: 'center'})", card)
        return card.find_element("css selector", part)

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def click(self, target):
        self.actions().click(target).perform()

    def shift_click(self, target):
        self.actions().key_down(Keys.SHIFT).click(target).key_up(Keys.SHIFT).perform()

    def double_click(self, target):
        self.actions().double_click(target).perform()

    def tap(self, target):
        ActionChains(self.driver, 0, [PointerInput("touch", "finger")]).click(target).perform()

    def press_button(self, text):
        """By the keyboard, since a click where the last one was would be half of a double click."""
        self.find("button", text).send_keys(Keys.ENTER)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def fill(self, name, value):
        """A date field is typed into differently in each browser and locale."""
        self.run(
            "const field = document.querySelector(`[name=${arguments[0]}]`);"
            "field.value = arguments[1];"
            "field.dispatchEvent(new Event('change', {bubbles: true}))",
            name,
            value,
        )

    def scroll_to(self, pixels):
        self.driver.execute_async_script(
            "scrollTo(0, arguments[0]);"
            "requestAnimationFrame(() => requestAnimationFrame(arguments[1]))",
            pixels,
        )

    def enlarge(self, name):
        self.click(self.card(name, ".enlarge"))
        self.expect("#viewer .name", [name])

    def wait_for_the_picture(self):
        self.find("#viewer #move[aria-disabled=false]")

    def finish_all_actions(self):
        """Undo waits its turn. So once it has found nothing to do, nothing was ever moved."""
        self.press("u")
        self.expect("#message", ["There is nothing to undo in this tab."])
