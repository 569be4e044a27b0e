import base64
import io
import json
from dataclasses import dataclass, field, replace

import pytest
from lxml import html
from PIL import Image, ImageDraw

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import fold
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions import Library
from mobile_explorer_sessions._export.redaction import redact
from mobile_explorer_sessions._export.run import Run
from tests.support.phones.trees import StillPhone, button, page, text
from tests.support.scripted_run import record
from tests.support.sessions.session_files import sql

FORMS = ["html", "jsonl", "otlp"]
ONE = ("482913", "4111 1111 1111 1111", "Meet me at the clinic", "Zanzibar", "4821", "red")
OTHER = ("Код 77 01", "5500 0000 0000 0004", "今晚见", "Timbuktu and back", "9375", "blue")


def record_private_run(path, code, card, message, typed, pin, colour):
    """Sees a code, a card and a message, talks of them, types, and taps a PIN on a keypad."""
    keys = [
        button(
            str(n + 1), (n % 3 * 360, 900 + n // 3 * 300, n % 3 * 360 + 360, 1200 + n // 3 * 300)
        )
        for n in range(9)
    ]
    shown = [
        text(each, (40, 120 + 150 * at, 100 + 30 * len(each), 200 + 150 * at))
        for at, each in enumerate((code, card, message))
    ]
    picture = Image.new("RGB", (1080, 2400), "white")
    ImageDraw.Draw(picture).rectangle((0, 0, 100 * int(pin[0]), 800), colour)
    phone = StillPhone(replace(page(*shown, *keys), frame=Frame.from_image(picture)))
    plan = (Action("type", text=typed),)
    moves = (
        *pin,
        Reply(Action("swipe", (int(pin[1]), 50), (900, 50)), code, message, seconds=1, then=plan),
        Reply(None, card, problem=f"Cannot read {card}", seconds=1, note=code),
        Action("type", text=typed),
        Action("answer", text=message),
    )
    record(path, moves, f"Tell {typed} my PIN {pin}", phone, phone.clock, deny=[{"label": card}])
    Library().rename(path, message)
    Library().annotate(path, card)
    Library().judge(path, False, f"It was {code}")
    sql(path, "UPDATE events SET payload = json_set(payload, '$.wall', 1000.0 + seq)")
    return path


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    return [record_private_run(folder / f"{at}.mxs", *each) for at, each in enumerate((ONE, OTHER))]


def pictures(file):
    if file.suffix == ".html":
        encoded = html.parse(file).xpath("//script[@type='text/plain']/text()")
    else:
        lines = map(json.loads, file.read_text().splitlines())
        encoded = [line["base64"] for line in lines if line["type"] == "picture"]
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in encoded]


@pytest.mark.parametrize("form", FORMS)
def test_nothing_that_was_shown_typed_or_said_can_be_read(runs, export, form):
    before = runs[0].read_bytes()
    plain = export(runs[0], form).read_text(encoding="utf-8")
    redacted = export(runs[0], form, redact=True).read_text(encoding="utf-8")
    for secret in ONE[:4]:
        assert secret in plain
        assert secret not in redacted
    assert runs[0].read_bytes() == before


@pytest.mark.parametrize("form", FORMS)
def test_runs_that_differ_only_in_what_is_private_give_the_same_export(runs, export, form):
    """So no point, index, hash or picture tells the PIN, or confirms a guess at it."""
    one, other = (export(each, form, redact=True).read_text(encoding="utf-8") for each in runs)
    assert one == other


@pytest.mark.parametrize("form", ["html", "jsonl"])
def test_pictures_are_blank(runs, export, form):
    assert [len(each.getcolors()) for each in pictures(export(runs[0], form, redact=True))] == [1]


def test_structure_kinds_of_action_times_and_problems_are_kept(runs, export):
    def kept(**options):
        header, *lines = map(json.loads, export(runs[0], "jsonl", **options).open())
        events = [each for each in lines if "seq" in each]
        return (
            [header[name] for name in ("steps", "model_calls", "seconds", "verdict", "agent")],
            [(each["step"], each["kind"]) for each in header["problems"]],
            [
                (e["type"], e["step"], e["time"], (e.get("action") or {}).get("kind"))
                for e in events
            ],
        )

    assert kept(redact=True) == kept()
    assert {"no_change", "unusable_reply"} <= {kind for _, kind in kept()[1]}
    assert "no_change" in export(runs[0], "otlp", redact=True).read_text()


def test_a_field_that_is_added_later_is_left_out():
    @dataclass(frozen=True)
    class Inner:
        words: str
        where: tuple[int, int]

    @dataclass(frozen=True, kw_only=True)
    class Later(ev.Resumed):
        said: str
        pin: int
        inner: tuple[Inner, ...] = ()
        at: tuple[float, float] | None = None
        on: bool = False
        table: dict[str, str] = field(default_factory=dict)
        body: bytes = b""

    inner = (Inner("secret", (3, 4)),)
    event = Later(
        time=2.5,
        said="secret",
        pin=4821,
        inner=inner,
        at=(1, 2),
        on=True,
        table={"a": "b"},
        body=b"x",
    )
    (copy,) = redact(Run(fold([event]), MemorySink()), lambda done: None).state.events
    assert copy == Later(time=2.5, said=MASK, pin=0, inner=(Inner(MASK, (0, 0)),))
