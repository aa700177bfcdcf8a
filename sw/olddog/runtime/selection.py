"""Points named queries at one of several implants for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from olddog_hw.language.settings import Settings
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import escape
from olddog_sim.device import Device
from olddog_sim.reference.trigger import fault_in


@contextmanager
def selecting(device: Device, settings: Settings, implant: Implant) -> Iterator[None]:
    """Only microcode selects, so it is on for that one line."""
    saved = device.save()
    try:
        device.configure(replace(settings, microcode=True, ascii=False))
        try:
            device.submit(f'select "{escape(implant.name)}"\n'.encode())
            forced = device.collect().forced
        finally:
            device.configure(settings)
        if not forced or fault_in(forced.decode()):
            raise OlddogError(f"the socket cannot select {implant.name!r}")
        yield
    finally:
        device.restore(saved)
