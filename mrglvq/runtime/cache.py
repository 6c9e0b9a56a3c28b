"""numba's cache of compiled kernels, made quick to load and safe against damage.

This is the only module that uses numba's private names. Whatever goes wrong in it costs one
compilation.
"""

import contextlib
import logging
import pickle
import zlib
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps


class KernelCache(FunctionCache):
    """The cache of one kernel. Entries carry a checksum, as damaged machine code would crash."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the compiled kernel, or None."""
        with contextlib.suppress(Exception):
            # numba would load its whole compiler here, which takes a third of a second.
            rtsys.initialize(target_context)
            checksum, entry = self._cache_file.load(self._index_key(sig, target_context.codegen()))
            if checksum == zlib.crc32(entry):
                return self._impl.rebuild(target_context, pickle.loads(entry))
        logging.getLogger("mrglvq").info("Compiling, which takes a few seconds the first time.")
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        """Store the compiled kernel, if the disk allows it."""
        with contextlib.suppress(Exception):
            if not self._impl.check_cachable(data):
                return
            self._impl.locator.ensure_cache_path()
            key, entry = self._index_key(sig, data.codegen), dumps(self._impl.reduce(data))
            try:
                self._cache_file.save(key, (zlib.crc32(entry), entry))
            except Exception:  # The index is damaged.
                self.flush()
                self._cache_file.save(key, (zlib.crc32(entry), entry))
