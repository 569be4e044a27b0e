import subprocess
import sys
import threading

import psutil
import pytest
from PIL import Image

from mobile_explorer_core import InputRefusedError, UsageError
from mobile_explorer_core._control.run_control import Breakpoints
from mobile_explorer_sessions import Recorder
from mobile_explorer_sessions._scripts.orders import Order, OrderFile, RemoteControl
from tests.support.attached_run import eventually
from tests.support.sessions.recording_script import RecordingScript
from tests.support.sessions.session_files import names, read_whole, state_of

BUY = """<hierarchy><node package="org.shop" bounds="[0,0][256,256]">
<node text="Buy now" clickable="true" enabled="true" bounds="[60,100][200,160]"/>
</node></hierarchy>"""


def pause_in(path, step, pending=False):
    def found():
        paused = state_of(path).paused
        return paused and (paused.step, bool(paused.pending)) == (step, pending) and paused

    return eventually(found)


def tell(window, order, *arguments):
    order(window, *arguments)
    window.send()


@pytest.fixture
def script(path):
    script = RecordingScript(path, paused=True)
    script.start()
    pause_in(path, 1)
    return script


def test_a_script_is_stepped_and_held_before_it_sends_anything(script, path, folder):
    window = RemoteControl(path)
    tell(window, RemoteControl.step)
    assert pause_in(path, 1, True).pending.point == (1, 1) and script.sent == []
    assert state_of(path).steps[0].calls[0].answered.raw == "Tap 1"
    window.breakpoints = Breakpoints(text="page 3")
    tell(window, RemoteControl.resume)
    assert "page 3" in pause_in(path, 3).reason and script.sent == [1, 2]
    tell(window, RemoteControl.resume)
    script.join(30)
    assert read_whole(path).finished.outcome == "done"
    tell(window, RemoteControl.pause)
    assert names(folder) == ["run.mxs"]


def test_a_stop_holds_even_if_the_window_has_gone_before_the_script_hears_it(path):
    script = RecordingScript(path)
    window = RemoteControl(path)
    tell(window, RemoteControl.stop)
    window.leave()
    script.run()
    assert script.sent == [] and "stopped" in str(script.exit)
    assert read_whole(path).finished.outcome == "stopped"


def test_a_script_goes_on_when_its_window_dies(script, path):
    with subprocess.Popen([sys.executable, "-IS", "-c", "input()"], stdin=subprocess.PIPE) as other:
        orders = OrderFile(path)
        orders.add(Order("join", f"{other.pid} {psutil.Process(other.pid).create_time()}"))
        orders.add(Order("breakpoints", breakpoints=Breakpoints(before_action=True)))
        with pytest.raises(UsageError, match="Another window"):
            RemoteControl(path)
        assert script.sent == []
        other.kill()
    script.join(30)
    assert script.sent == [1, 2, 3] and "let go" in read_whole(path).notes[0].message


def test_damaged_orders_are_passed_over(script, path):
    OrderFile(path).path.write_bytes(b'\xff\n{"kind": "dance"}\n[]\n{"kind": "resume"}\n')
    RemoteControl(path).leave()
    script.join(30)
    assert script.sent == [1, 2, 3]


def steered(path, act, **options):
    """A script on a thread, held at its first screen, and a window that has joined it."""
    errors = []

    def script():
        with Recorder("Shop", path, paused=True, **options) as run:
            try:
                act(run)
            except InputRefusedError as error:
                errors.append(error)

    thread = threading.Thread(target=script, daemon=True)
    thread.start()
    eventually(lambda: OrderFile(path).path.exists())
    pause_in(path, 1)
    return thread, RemoteControl(path), errors


def shop(run):
    run.screen(Image.linear_gradient("L"), BUY)
    run.action("tap", (128, 128))


def test_a_script_is_held_on_a_loop(path):
    thread, window, _ = steered(path, lambda run: [shop(run) for _ in range(5)])
    window.breakpoints = Breakpoints(loop=True)
    tell(window, RemoteControl.resume)
    assert "3 times running" in pause_in(path, 4).reason
    window.leave()
    thread.join(30)


@pytest.mark.parametrize("yes", [True, False])
def test_a_script_can_have_a_payment_wait_for_approval(path, yes):
    thread, window, errors = steered(path, shop, approve_all=False)
    tell(window, RemoteControl.resume)
    assert "Buy now" in pause_in(path, 1, True).question
    tell(window, RemoteControl.decide, yes)
    thread.join(30)
    assert (len(state_of(path).steps[0].inputs), len(errors)) == ((1, 0) if yes else (0, 1))


def test_a_script_that_only_records_loads_no_model(path):
    code = (
        "import sys; from mobile_explorer_sessions import Recorder;"
        "Recorder('Shop', sys.argv[1]).finish(); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, path], check=True)
