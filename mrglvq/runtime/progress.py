"""Progress bars on standard error, for work that turns out to be long."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

#: Seconds before a bar appears.
DELAY = 2.0


class Progress(ExitStack):
    """Counts metric evaluations and moves. With `verbose` None, only a terminal shows them."""

    def __init__(self, verbose: bool | None) -> None:
        super().__init__()
        self._is_shown = sys.stderr and sys.stderr.isatty() if verbose is None else verbose
        self.moved = self._bar(desc="search", unit=" moves")

    def _bar(self, **options: Any) -> Callable[..., object]:
        if not self._is_shown:
            return int
        from tqdm import tqdm

        bar = tqdm(delay=DELAY, leave=False, position=0, **options)
        update: Callable[..., object] = self.enter_context(bar).update
        return update

    def expect(self, evaluations: int) -> Callable[..., object]:
        """Return the function that counts towards this many evaluations."""
        return self._bar(desc="metric", total=evaluations, unit="", unit_scale=True)
