"""A hard week, done in Chromium through the pages alone, with the customer looking on."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from builds.stages import Stage
from cobaltshop.demo.sample import build_sample_shop
from tests.journeys.person import PHONE
from tests.sizing.configs import QWEN_HYBRID

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def scan(builder, delivery, serial):
    builder.go("Stock", "Goods in")
    builder.fill({"Delivery": delivery, "Serial": serial})
    builder.page.keyboard.press("Enter")
    builder.sees(f"Received {serial}")
    expect(builder.page.get_by_label("Serial")).to_be_focused()


def test_a_week_in_the_shop(shop, sign_in, visit):
    kevin, builder = sign_in("sales"), sign_in("builder")
    customer = visit(viewport=PHONE, java_script_enabled=False)

    def customer_reads(machine, *texts):
        customer.reload()
        for text in texts:
            expect(customer.locator(".machine").nth(machine - 1)).to_contain_text(
                text, use_inner_text=True
            )

    # Monday: one card on the shelf, three on order, and a phone order for two machines.
    scan(builder, "Not from a recorded delivery", "CARD-A")
    kevin.go("Stock")
    on_order = {"Supplier": "Example Parts", "Quantity": "3", "Expected date": "2027-03-02"}
    kevin.do("Record cards on order", on_order)
    kevin.go("New quote or order")
    kevin.fill({"Name": "Test Buyer", "Phone": "07700 900123", "Email": "buyer@example.com"})
    kevin.fill({"Address": "1 High Street", "Town": "Leeds", "Postcode": "ls14ap"})
    training = {"What will the machine do?": "Full training", "Which model?": "llama 3.2 3b"}
    kevin.fill(training | {"Any offload to system memory?": "ZeRO-2 offload"})
    kevin.press("Add a different machine")
    inference = {"What will the machine do?": "Run a model (inference)", "Or how big is it?": "8B"}
    kevin.fill(inference, "#line-2")
    kevin.sees(
        "Machine 1: it will be held",
        "Machine 1: No date until",
        "Machine 2: Promise",
    )
    kevin.press("Save and confirm")
    kevin.sees("Saved as CB-")
    customer.goto(kevin.page.get_by_text("Customer's page", exact=True).get_attribute("href"))
    expect(customer.locator(".notice")).to_contain_text("Please call Kevin on 01902 714533")
    customer_reads(1, "On hold until we have spoken", "No date yet")
    customer_reads(2, "Waiting for its graphics card", "cards due 2 March")

    kevin.go("Inbox", "Calls")
    kevin.page.get_by_label("What was agreed").fill("Needs the RAM for offload.")
    kevin.press("Customer switches model")
    kevin.sees("No calls to make")
    customer_reads(1, "Cobalt Max (1 of 2)", "In the build queue", "Promised by Monday 8 March")
    expect(customer.locator(".notice")).to_have_count(0)
    builder.go("Today")
    builder.press("Start assembly", "section:has-text('Next job')")
    customer_reads(1, "Being built")

    # Tuesday: the first card is faulty, and the delivery comes two short.
    shop.go_to(2027, 3, 2, 10)
    builder.find("card-a")
    builder.do("Card is faulty", {"Why?": "No display"})
    customer_reads(1, "Waiting for a replacement graphics card")
    scan(builder, "3 from Example Parts, due 02 Mar 2027", "CARD-B")
    kevin.go("Stock")
    kevin.press("Change delivery")
    kevin.page.get_by_label("No more will come").check()
    kevin.press("Change delivery")
    kevin.sees("Not saved yet: 1 machine would slip")
    kevin.press("Save anyway")
    customer_reads(1, "Being built")
    customer_reads(2, "with no delivery date yet", "Expected to leave No date yet")

    # Thursday: on to the bench. Friday: it fails at hour 19.
    shop.go_to(2027, 3, 4, 17)
    builder.go("Workshop")
    builder.do("Mark as assembled")
    builder.do("Check memory", {"Installed, GB": "128", "Configured speed, MT/s": "3600"})
    builder.do("Start stress test")
    shop.go_to(2027, 3, 5, 12)
    customer_reads(1, "Running its stress test", "19 of 24 hours done")
    builder.do("Enter result", {"Result": "Failed", "What did you see?": "It switched off."})
    customer_reads(1, "found a fault, so it will run the full 24 hours again")
    builder.do("Start stress test")
    customer_reads(1, "0 of 24 hours done", "Expected to leave Monday 8 March")

    kevin.find("07700900123")
    kevin.press("Edit")
    kevin.fill({"Address": "3 Quay Side", "Town": "Newport", "Postcode": "PO30 1AA"})
    kevin.press("Save")
    kevin.do("Cancel this machine", {"Why?": "Cannot wait."}, kevin.open_machine(2))
    customer_reads(2, "Cancelled")
    expect(customer.locator(".notice")).to_contain_text("outside our free mainland service")

    # Monday: it passes, and leaves once Kevin has agreed the ferry.
    shop.go_to(2027, 3, 8, 10)
    builder.go("Today")
    next_job = "section:has-text('Next job')"
    builder.do("Enter result", {"Result": "Passed"}, next_job)
    builder.do("Mark as checked and packed", {}, next_job)
    customer_reads(1, "Packed and waiting for the courier")
    builder.sees("The customer must be rung first")
    kevin.go("Inbox", "Calls")
    kevin.press("Mark as done")
    builder.go("Today")
    builder.do("Dispatch", {"Carrier": "UPS", "Tracking number": "1Z5R89390357567127"})
    customer_reads(1, "On its way to you", "Dispatched Monday 8 March", "1Z5R89390357567127")
    expect(customer.locator(".notice")).to_have_count(0)
    kevin.find("1z5r89390357567127")
    kevin.sees("Dispatched (SMS)", "Dispatched (Email)")
    kevin.page.get_by_role("link", name="History").click()
    kevin.sees("Switched from G6 Cobalt to Cobalt Max")


def test_the_tracking_page_and_the_board_keep_themselves_current(shop, visit, sign_in):
    build, customer, board = shop.build(), visit(), sign_in("builder").page
    for page, path in [(customer, build.order.tracking_path), (board, "/admin/board/")]:
        page.clock.install()
        page.goto(path)
    shop.advance(build, Stage.ASSEMBLY)
    for page, text in [(customer, "Being built"), (board, "Mark as assembled")]:
        page.clock.run_for(31_000)
        expect(page.locator("[data-live]")).to_contain_text(text)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_customers_pages_fit_a_phone_and_have_no_serious_axe_finding(shop, visit, scheme):
    link = build_sample_shop(shop.act.now).tracking_url
    undeclared = shop.order({"machine": "cobalt"}).tracking_path
    page = visit(viewport=PHONE, color_scheme=scheme)
    paths = ["/", "/track/", "/sizing/", "/sizing/?params_b=30&task=full&offload=zero2"]
    for path in [*paths, link, f"{link}certificate/1/", undeclared, f"{undeclared}workload/"]:
        page.goto(path)
        found = Axe().run(page).response["violations"]
        assert [v["id"] for v in found if v["impact"] in ("serious", "critical")] == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path


def test_the_sizing_page_works_without_javascript(shop, visit):
    page = visit(viewport=PHONE, java_script_enabled=False)
    page.goto("/sizing/")
    page.get_by_label("What will the machine do?").select_option("qlora")
    page.get_by_label("Which model?").fill("Qwen3-14B")
    page.get_by_role("button", name="Show me").click()
    expect(page.locator("h1")).to_have_text(re.compile("G6 Cobalt"))
    expect(page.get_by_role("button", name="Copy link")).to_be_hidden()
    page.get_by_text("Ask Kevin to call me").click()
    page.get_by_label("Your name").fill("Test Caller")
    page.get_by_label("Phone number").fill("07700 900555")
    page.get_by_role("button", name="Request a call").click()
    expect(page.locator("h1")).to_have_text("Kevin will call you")


def test_a_sizing_answer_is_shared_by_its_link_and_back_forgets_a_paste(shop, visit):
    page = visit(viewport=PHONE, permissions=["clipboard-read", "clipboard-write"])
    page.goto("/sizing/?model=qwen3:32b")
    page.get_by_text("More detail").click()
    page.get_by_label("Or paste a config").fill(json.dumps(QWEN_HYBRID))
    page.get_by_role("button", name="Show me").click()
    understood = page.locator(".understood")
    page.get_by_label("What will the machine do?").select_option("inference")
    page.get_by_role("button", name="Show me").click()
    expect(understood).to_contain_text("From the pasted config: 79.7B")
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Link copied")).to_be_visible()
    friend = visit(viewport=PHONE)
    friend.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(friend.locator(".understood")).to_have_text(understood.text_content())
    assert friend.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.go_back(), page.go_back()
    expect(understood).to_contain_text("Qwen3-32B")
    expect(page.get_by_label("Or paste a config")).to_have_value("")


def test_the_api_docs_draw_under_the_strict_policy(shop, visit):
    page = visit()
    page.goto("/api/v1/docs/")
    # Swagger UI draws only as much of a long list as is on the screen.
    expect(page.locator("body")).to_contain_text("/api/v1/builds/", timeout=30_000)
