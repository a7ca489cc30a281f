import asyncio
from concurrent.futures import ThreadPoolExecutor


def run_to_end(coroutine):
    """In a thread of its own: after a browser test, Playwright's event loop is still running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()
