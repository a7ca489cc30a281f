from playwright.sync_api import expect


def test_table_one_opens_on_the_data_page(server, page):
    page.goto(server)
    section = page.get_by_text("The rows by outcome")
    expect(section).to_be_visible()
    expect(page.get_by_text("none was excluded")).to_have_count(0)
    section.click()
    expect(page.get_by_text("none was excluded")).to_be_visible()
    expect(page.locator(".small-table th").nth(1)).to_have_text("All rows")
