"""Named arrays and a JSON description in one checksummed file. Reading it runs no code."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.core.files import replacing
from gumption.core.run_folder import FORMAT, check_format

Arrays = Mapping[str, NDArray[Any]]


def write_archive(file: Path, description: object, arrays: Arrays) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    text = json.dumps(description)
    header = {"format": str(FORMAT), "description": text, "crc32": _checksum(text, arrays)}
    with replacing(file) as draft:
        draft.touch()
        usual_mode = draft.stat().st_mode
        try:
            safetensors.numpy.save_file(arrays, draft, header)  # With no copy in memory.
        except safetensors.SafetensorError as error:
            raise OSError(error) from error
        draft.chmod(usual_mode)  # The library makes its files private.


@contextmanager
def open_archive(file: Path, kind: str) -> Iterator[tuple[Any, Arrays]]:
    """Yield the description and the arrays. Whatever the block finds amiss counts as damage."""
    try:
        with safetensors.safe_open(file, "numpy") as stored:
            header = stored.metadata() or {}
            check_format(int(header["format"]), file)
            arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        if header["crc32"] != _checksum(header["description"], arrays):
            raise ValueError("its checksum does not match")
        yield json.loads(header["description"]), arrays
    except InputError:
        raise
    except (safetensors.SafetensorError, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{file} is damaged, or is not a Gumption {kind}: {error}.") from None


def _checksum(text: str, arrays: Arrays) -> str:
    checksum = zlib.crc32(text.encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].ravel().data, zlib.crc32(name.encode(), checksum))
    return str(checksum)
