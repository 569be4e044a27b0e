"""How a real phone is driven, and whether that leaves it open to anyone else."""

from typing import TYPE_CHECKING

from mobile_explorer_core._doctor.outcome import Outcome

if TYPE_CHECKING:
    from mobile_explorer_core._devices.adb.phone import AdbPhone

#: Where uiautomator2's service listens when another program starts it.
_OPEN_SERVICE_PORT = 9008


def check_service(phone: "AdbPhone") -> Outcome:
    limitation, ports = phone.limitation(), phone.ports()
    way = limitation or "It is driven through our service, on a local socket for adb alone."
    if ports and ports.ours:
        listed = ", ".join(map(str, sorted(ports.ours)))
        remedy = "Do not use this phone until that is mended, and report it to the project."
        return Outcome(f"{way} But the service has opened port {listed}.", "failed", remedy)
    if ports and _OPEN_SERVICE_PORT in ports.open:
        return Outcome(
            f"{way} No port of ours is open, but another program has opened port "
            f"{_OPEN_SERVICE_PORT}, where uiautomator2 gives a shell to the phone's whole network.",
            "failed",
            "End the program that started it, or restart the phone.",
        )
    closed = "No port of ours is open." if ports else "The phone does not list its open ports."
    return Outcome(f"{way} {closed}", "info" if limitation else "ok")
