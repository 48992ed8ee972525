"""The notice on a page that is no longer kept up to date, in headless Chromium."""

import datetime as dt

import pytest
from playwright.sync_api import expect

from tests.published import FRIDAY

DAY = dt.timedelta(days=1)
RENDERED = FRIDAY + 3 * DAY


@pytest.fixture
def notice_on(browser, publisher):
    """A function that opens the front page at noon on a day, and gives its notice once any script has been loaded."""
    page = browser.new_page()

    def opened(day):
        page.clock.set_fixed_time(dt.datetime.combine(day, dt.time(12), dt.UTC))
        page.goto(f"{publisher.site.as_uri()}/index.html", wait_until="networkidle")
        return page.locator("[data-rendered]")

    yield opened
    page.close()


def test_a_page_is_out_of_date_two_days_after_the_last_pass_that_found_it_right(publisher, notice_on, monkeypatch):
    publisher.go_live(RENDERED + DAY, monkeypatch).run()
    front_page = (publisher.site / "index.html").read_bytes()
    expect(notice_on(RENDERED + 2 * DAY)).to_be_hidden()
    expect(notice_on(RENDERED + 4 * DAY)).to_be_visible()

    publisher.go_live(RENDERED + 3 * DAY, monkeypatch).run()
    assert (publisher.site / "index.html").read_bytes() == front_page
    expect(notice_on(RENDERED + 4 * DAY)).to_be_hidden()
    expect(notice_on(RENDERED + 5 * DAY)).to_be_visible()

    # As when a cache goes on serving an old page.
    publisher.go_live(RENDERED + 6 * DAY, monkeypatch).run()
    (publisher.site / "index.html").write_bytes(front_page)
    expect(notice_on(RENDERED + 6 * DAY)).to_be_visible()
