"""Someone at a browser."""

from playwright.sync_api import expect

PHONE = {"width": 375, "height": 740}


class Person:
    def __init__(self, page):
        self.page = page

    def go(self, place, tab=""):
        self.page.get_by_role("navigation", name="Main").get_by_role("link", name=place).click()
        if tab:
            self.page.get_by_role("navigation", name="Tabs").get_by_role("link", name=tab).click()

    def open_machine(self, position):
        """Returns where its buttons are."""
        self.page.locator(f"#machine-{position} > a").click()
        self.page.locator(f"#machine-{position} summary.btn").click()
        return f"#machine-{position}"

    def find(self, typed):
        self.page.get_by_label("Find an order").fill(typed)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url("**/change/")

    def fill(self, fields, within="#content"):
        for label, value in fields.items():
            field = self.page.locator(within).get_by_label(label, exact=True)
            is_select = field.evaluate("field => field.tagName") == "SELECT"
            field.select_option(label=value) if is_select else field.fill(value)

    def press(self, label, within="#content"):
        self.page.locator(within).locator(".btn:visible").get_by_text(label, exact=True).click()
        self.page.wait_for_load_state()

    def do(self, label, fields=None, within="#content"):
        self.press(label, within)
        if fields is not None:
            self.fill(fields)
            self.press(label)

    def sees(self, *texts):
        for text in texts:
            expect(self.page.locator("body")).to_contain_text(text, use_inner_text=True)
