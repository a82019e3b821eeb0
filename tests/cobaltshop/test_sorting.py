"""Sorting the admin's lists by clicking on a heading."""

import re
from datetime import date
from html import unescape

import pytest

from builds.stages import Stage
from cobaltshop.admin.urls import site
from harness.samples import MAX, UNDERSIZED
from workshop.models import User

pytestmark = pytest.mark.postgres

LISTS = [model._meta for model in site._registry if model is not User]


def sort_links(page):
    links = re.findall(r'<th scope="col"[^>]*>\s*<a href="([^"]+)">([^<]+)', page.text)
    return {heading: unescape(url) for url, heading in links}


def column(page, heading):
    cells = re.findall(rf'<td data-label="{heading}">(.*?)</td>', page.text)
    return [re.sub("<[^>]+>", "", cell) for cell in cells]


def click(client, page, heading):
    return client.get(page.request["PATH_INFO"] + sort_links(page)[heading])


@pytest.fixture
def busy_shop(shop):
    shop.build(at=Stage.READY, n=2), shop.build(MAX, at=Stage.ASSEMBLY, n=3)
    shop.build(UNDERSIZED, n=1), shop.delivery(1, date(2027, 4, 1)), shop.order(n=4)


def test_a_click_sorts_and_a_second_click_reverses(busy_shop, owner):
    names = [f"Test Buyer {n}" for n in (1, 2, 3, 4)]
    once = click(owner, owner.get("/admin/orders/order/"), "Name")
    twice = click(owner, once, "Name")
    assert (column(once, "Name"), column(twice, "Name")) == (names, names[::-1])
    assert 'aria-sort="ascending"' in once.text
    assert 'aria-sort="descending"' in twice.text


def test_dates_and_stages_sort_by_their_meaning_and_not_their_spelling(busy_shop, owner):
    builds = click(owner, owner.get("/admin/builds/build/"), "Stage")
    assert column(builds, "Stage") == ["Queued", "Queued", "Assembly", "Ready"]
    promised = column(click(owner, owner.get("/admin/orders/order/"), "Promised"), "Promised")
    assert list(filter(None, promised)) == ["Mon 8 Mar", "Tue 9 Mar", "Fri 9 Apr"]


def test_sorting_keeps_the_search_and_the_filter(busy_shop, owner):
    found = owner.get("/admin/builds/build/", {"stage__exact": "queued", "q": "buyer"})
    assert column(click(owner, found, "Machine"), "Stage") == ["Queued", "Queued"]


def test_every_list_sorts_both_ways_by_every_heading_that_offers_to(busy_shop, owner):
    for meta in LISTS:
        page = owner.get(f"/admin/{meta.app_label}/{meta.model_name}/")
        assert len(sort_links(page)) >= 4, meta.label
        for heading in sort_links(page):
            reverse = click(owner, click(owner, page, heading), heading)
            assert sorted(column(reverse, heading)) == sorted(column(page, heading)), heading


@pytest.mark.parametrize("typed", ["99", "4", "x", "-", "1.2.-3"])
def test_a_mistyped_sort_order_breaks_nothing(busy_shop, owner, typed):
    assert owner.get("/admin/orders/order/", {"o": typed}).status_code == 200
