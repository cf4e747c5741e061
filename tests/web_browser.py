"""Chromium at the table."""

import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

PHONE, DESKTOP = {"width": 360, "height": 720}, {"width": 1366, "height": 800}
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on the PATH")
expect.set_options(timeout=60_000)


@asynccontextmanager
async def chromium():
    """Yield a function that opens a link. A script's error, a breach of the policy or an outside request fails."""
    faults = []

    async def open_link(link, size=DESKTOP, **options):
        page = await browser.new_page(viewport=size, reduced_motion="reduce", **options)
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda sent: link.partition("#")[0] in sent.url or faults.append(sent.url))
        await page.goto(link)
        await page.wait_for_selector("body:not([data-state=opening])")
        return page

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield open_link
        await browser.close()
    assert faults == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def tap(page, *names):
    for name in names:
        await button(page, name).click()


def unit(page, name):
    return page.locator(f"#field .unit[data-name='{name}']")


async def chat(page, text):
    await page.get_by_label("Chat").fill(text)
    await page.get_by_label("Chat").press("Enter")
    await expect(page.locator(".sending")).to_have_count(0)


async def shows(page, part, text):
    await expect(page.locator(part)).to_contain_text(text)


async def submit(page, form, **fields):
    """Fill in one of the game master's forms, and wait for its answer."""
    for name, value in fields.items():
        field = page.locator(f"form[name={form}] [name={name}]")
        is_a_list = await field.evaluate("field => field.tagName === 'SELECT'")
        await (field.select_option(value) if is_a_list else field.fill(value))
    await page.locator(f"form[name={form}] button").click()
    await expect(page.locator(".sending")).to_have_count(0)
