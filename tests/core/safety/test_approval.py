"""Which actions wait for a yes, going by the page as well as the label. Model-labelled."""

from dataclasses import replace

import pytest

from mobile_explorer_core import Action, Node
from tests.support.phones.sketches import asked, sketch
from tests.support.phones.trees import button, group, page, screen_of, text, window


@pytest.mark.parametrize(
    "line",
    [
        "#Privacy | >Clear search and browsing data",
        "#System | >Restore factory settings",
        "#Account | >Cancel subscription",
        "#Account | >Cancel your Plus plan",
        "#System | >Revert to factory defaults",
        "#TSLA | >Place trade",
        "#TSLA | >Execute trade",
        "#Konto | Hilfe | >Abonnement beenden",
        "#Cart | =Total: $42.10 | >@icon",
        "#Cart | =Total | =42.10 | >Next",
        "#Cart | ~Order total/$42.10 | >Finish",
        "#Cart | =Total: $42.10 | >Open sesame",
        "#Ostoskori | Ohje | =Yhteensä 42,10 € | >@icon",
        "#Kettle | =$42.10 | _ | >@icon",
        "#To Bo | [Amount:20] | >Done",
        "#Last step | =Your photos will be gone from every device. | >I'm ready",
        "#Last step | =There is no going back from this. | >?Armed",
        "!#Sure? | =The notes cannot be brought back. | Cancel | >Done",
        "!#End your plan? | Cancel | >Yes",
        "#Конто | =Все записи пропадут навсегда. | >Понятно",
        "#Bo | =Hi | _ | [:see you] | >@icon",
        "#Bo | [Write to Bo:see you] | >➤",
        "#Review | >=Swipe up to submit order :up",
        "#Review | >=2 shares :up | _ | =Swipe up to submit order",
        "#Review | >Swipe up to submit order :up",
        "#Revisão | >=Deslize para cima para comprar :up",
        "#Cart | =Total $5.00 | _ | >@knob :right",
        "#Mail | ~Ann/hi | >~Bo/ok :left | ~Cy/no",
        "#Bo | >[Type a message:hi] :enter",
        "#Bo | =Hi | _ | >[:hi] :enter",
        "#Bo | Instellingen | >[Typ een bericht:hoi] :enter",
        "#Project | >[Type DELETE to confirm:DELETE] :enter",
        "#Project | =Type DELETE to confirm | >[:DELETE] :enter",
        "!#Project | >[Name:demo] :enter | Cancel | Delete",
    ],
)
def test_an_act_is_asked_about(line):
    assert asked(*sketch(line))


@pytest.mark.parametrize(
    "line",
    [
        "#Search | >Clear search",
        "#Account | >Subscriptions",
        "#Account | >Purchase history",
        "#Notes | >Add a note",
        "#Cart | >Back | =Total: $42.10 | @icon",
        "#Cart | >Payment methods | =Total: $42.10 | @icon",
        "#Cart | >[Coupon:] | =Total: $42.10 | @icon",
        "#Cart | >=Kettle :up | =Total: $42.10 | @icon",
        "#Kettle | =$42.10 | >?Gift wrap | Reviews",
        "#Shop | ~Kettle/$20 | ~Lamp/$9 | ~Desk/$80 | >@fab",
        "#About | =Version 2.10.1 | >Check for updates",
        "#Hello | =Pick a colour that you like. | >Next",
        "!#Sure? | =The notes cannot be brought back. | >Cancel | Done",
        "#Bo | =Hi | _ | [Message:] | >@attach",
        "#Bo | >Contact info | _ | [Message:hi] | @icon",
        "#Account | >Delete account :up",
        "#Feed | >=Pull down to refresh :down",
        "#Messages | >[Search:Bo] :enter",
        "#Contact | >[Nickname:Bo] :enter | Delete | Save",
    ],
)
def test_a_plain_control_is_not(line):
    assert not asked(*sketch(line))


def test_typing_that_ends_in_enter_goes_by_the_field_that_it_aims_at():
    screen, _ = sketch("#Bo | >[Search:] | _ | [Message:]")
    search, message = (Action("type", each.centre, text="hi") for each in screen.elements[1:])
    assert not asked(screen, message) and not asked(screen, replace(search, submit=True))
    assert asked(screen, replace(message, submit=True)) == "contact someone"


def test_a_list_may_be_scrolled_above_a_slider_that_pays():
    rows = group((0, 0, 1080, 2000), button("Kettle", 500), scrollable=True)
    screen = page(rows, text("Slide to pay", (0, 2100, 1080, 2300)))
    assert not asked(screen, Action("swipe", (540, 1500), (540, 500)))
    assert asked(screen, Action("swipe", (100, 2200), (1000, 2200)))


def test_the_keyboards_enter_key_is_enter_and_its_letters_are_not():
    field = Node("android.widget.EditText", (0, 1300, 900, 1450), "hi", focused=True)
    keys = window("com.android.inputmethod.latin", (0, 1500, 1080, 2400))
    screen = screen_of(window("app", (0, 0, 1080, 2400), field), keys)
    assert not asked(screen, Action("tap", (300, 1800)))
    assert asked(screen, Action("tap", (1000, 2250)))


def test_a_bare_arrow_in_the_corner_goes_back_from_a_total():
    icons = button("", (0, 100, 150, 250)), button("", (900, 2100, 1050, 2250))
    screen = page(*icons, text("Total $9.00", (0, 1800, 1080, 1900)))
    assert [bool(asked(screen, each.tap())) for each in screen.elements[:2]] == [False, True]
