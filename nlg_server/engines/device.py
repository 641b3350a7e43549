"""Choosing the device."""

import logging
import re
from contextlib import suppress
from ctypes import CDLL
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from nlg_server.engines.interface import Engine
from nlg_server.errors import DeviceError, SetupError
from nlg_server.room import gigabytes

SERVING_BYTES = 6 * 2**30  # The 1.7B generator, the encoders and the smallest cache.
DRIVERS = ("libcuda.so.1", "nvcuda.dll")

log = logging.getLogger(__name__)


class Choice(NamedTuple):
    """A torch device, and a line for each GPU that was passed over."""

    device: str
    passed_over: list[str]


def examine(wanted: str, room: int = SERVING_BYTES) -> Choice:
    """Resolve `--device`. `auto` takes the emptiest GPU that has the room and passes a self-test."""
    wanted = wanted.strip().lower()
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", wanted):
        raise SetupError(f"Unknown device {wanted!r}. Choose auto, cpu, cuda or cuda:N.")
    if wanted == "cpu" or (wanted == "auto" and not _may_have_gpu()):  # That spares the seconds of importing torch.
        return Choice("cpu", [])
    if wanted == "auto":
        return _best(room)
    from nlg_server.engines.gpu import cards

    try:
        if (index := int(wanted.partition(":")[2] or 0)) >= (count := cards.count()):
            raise DeviceError(f"torch finds {count} GPU{'s' * (count != 1)}, counted from cuda:0.")
        cards.test(index)
    except DeviceError as error:
        raise DeviceError(f"Can't use {wanted}. {error} --device cpu does without a GPU.") from None
    return Choice(wanted, [])


def choose_device(wanted: str, room: int = SERVING_BYTES) -> str:
    """Turn `--device` into a torch device, and log why any GPU was passed over."""
    device, passed_over = examine(wanted, room)
    for reason in passed_over:
        log.warning("%s Using %s.", reason, "the CPU" if device == "cpu" else device)
    return device


def open_engine(wanted: str, threads: int | None = None, room: int = SERVING_BYTES) -> Engine:
    """Start the engine for `--device`. With `auto`, a network that the GPU turns out not to run goes to the CPU."""
    device = choose_device(wanted, room)
    if device == "cpu":
        from nlg_server.engines.cpu import CpuEngine

        return CpuEngine(threads=threads)
    from nlg_server.engines.cuda import TorchEngine

    spare = cache(lambda: open_engine("cpu", threads))
    return TorchEngine(device, spare=spare if wanted.strip().lower() == "auto" else None)


def _best(room: int) -> Choice:
    from nlg_server.engines.gpu import cards

    try:
        free = {index: cards.free_bytes(index) for index in range(cards.count())}
    except DeviceError as error:
        return Choice("cpu", [str(error)])
    reasons = []
    for index in sorted(free, key=lambda index: -free[index]):
        try:
            if free[index] < room:
                needed = f"and {gigabytes(room)} are needed"
                raise DeviceError(f"{cards.name(index)} has {gigabytes(free[index])} of memory free, {needed}.")
            cards.test(index)
        except DeviceError as error:
            reasons.append(str(error))
        else:
            return Choice(f"cuda:{index}", reasons)
    return Choice("cpu", reasons)


def _may_have_gpu() -> bool:
    for library in DRIVERS:
        with suppress(OSError):
            return bool(CDLL(library))
    return "rocm" in version("torch")  # AMD's driver is no sign: many CPUs with built-in graphics have it.
