"""Talk to a model about tasks, many conversations at once."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from harness.clock import Clock
from harness.console import Advance
from harness.errors import ProviderError
from harness.events import Message, Reply
from harness.models import ContextOverflow, ModelSpec, OutOfTime, connect
from harness.tree import File

REPLY_SECONDS = 1800

T = TypeVar("T")
U = TypeVar("U")


class Chat:
    """Threads may share it. After a failure that every call would meet, such as a bad key, it makes none."""

    def __init__(self, spec: ModelSpec) -> None:
        spec.check()
        self.spec, self._model = spec, connect(spec)
        self._cancel = threading.Event()
        self._fatal: str | None = None

    def ask(self, messages: Sequence[Message]) -> Reply:
        """Raises ProviderError for any call that brings no reply."""
        if self._fatal:
            raise ProviderError(self._fatal, fatal=True)
        try:
            return self._model.reply(messages, [], Clock(REPLY_SECONDS, self._cancel))
        except ContextOverflow as error:
            raise ProviderError(f"{self.spec.name}: the text does not fit its context: {error}") from None
        except OutOfTime:
            raise ProviderError(f"{self.spec.name} did not finish a reply in {REPLY_SECONDS} s") from None
        except ProviderError as error:
            if error.fatal:
                self._fatal = str(error)
            raise

    def cancel(self) -> None:
        self._cancel.set()


def opening(system: str, text: str) -> list[Message]:
    return [Message(role="system", text=system), Message(role="user", text=text)]


def listing(files: Iterable[tuple[str, File]], limit: int) -> str:
    """Files as a model reads them, in order, up to `limit` characters. The rest are only named."""
    shown, omitted = [], []
    for path, file in files:
        if b"\0" in file.data or len(file.data) > limit:
            omitted.append(path)
        else:
            limit -= len(file.data)
            shown.append(f"=== FILE {path} ===\n{file.data.decode(errors='replace')}")
    return "\n".join(shown + [f"Not shown: {', '.join(omitted[:200])}"] * bool(omitted))


def in_parallel(
    work: Callable[[T], U],
    items: Sequence[T],
    jobs: int,
    advance: Advance | None = None,
    chats: Iterable[Chat] = (),
) -> list[U]:
    """Results in the order of `items`. An error or Ctrl-C cancels the calls of `chats`."""
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(work, item) for item in items]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            if advance:
                advance(done, len(items))
        return [future.result() for future in futures]
    except BaseException:
        for chat in chats:
            chat.cancel()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
