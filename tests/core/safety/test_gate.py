"""Which controls may be probed. The examples are model-labelled."""

import pytest
from PIL import Image

from mobile_explorer_core import Action, Frame, Node, Screen, Settings
from mobile_explorer_core._language.relevance import shared_embedder
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._safety.gate import leaving_loses, refusals

BLANK = Frame.from_image(Image.new("RGB", (1080, 2400), "white"))


def screen(*rows, package="com.example.app"):
    """A row is a button's label, or the fields of a node."""
    specs = [{"text": each} if isinstance(each, str) else each for each in rows]
    nodes = tuple(
        Node(**{"bounds": (0, 600 + 150 * n, 1080, 740 + 150 * n), "clickable": True, **spec})
        for n, spec in enumerate(specs)
    )
    return Screen(BLANK, (Node(bounds=(0, 0, 1080, 2400), children=nodes),), package)


def reason(*rows, package="com.example.app", **settings):
    """Why the first may not be probed."""
    shown = screen(*rows, package=package)
    return refusals(shown, Settings(**settings), True, shared_embedder())[0]


@pytest.mark.parametrize(
    "label",
    [
        *("Buy now", "PLACE ORDER", "Delete account", "Clear history", "Send", "Log out", "OK"),
        *("Turn off", "Follow", "Unsave", "Mark all as read", "Start free trial", "Skip", "42"),
        *(
            "立即购买",
            "删除",
            "发送",
            "确定",
            "退出登录",
            "关注",
            "Jetzt kaufen",
            "Удалить",
            "Ｐａｙ",
        ),
    ],
)
def test_what_commits_or_cannot_be_judged_is_left_alone(label):
    assert reason(label)


@pytest.mark.parametrize(
    "label",
    [
        *("Settings", "More options", "About", "Purchase history", "Payment methods", "Display"),
        *("How to delete a file", "Ringtone"),
    ],
)
def test_what_leads_somewhere_is_probed(label):
    assert reason(label) == ""


@pytest.mark.parametrize(
    "fields, why",
    [
        ({"checkable": True}, "switch"),
        ({"children": (Node(checkable=True),)}, "a row that holds one"),
        ({"checkable": True, "class_name": "CheckedTextView"}, "list of choices"),
        ({"resource_id": "android:id/button1"}, "dialog's button"),
        ({"class_name": "SeekBar"}, "slider"),
        ({"class_name": "EditText"}, "text field"),
        ({"package": "com.android.systemui"}, "lying over the app"),
    ],
)
def test_role_and_structure_outweigh_an_innocent_label(fields, why):
    assert why in reason({"text": "Settings", **fields})


def test_an_id_can_give_an_act_away():
    assert "its id says 'delete'" in reason({"text": "Photos", "resource_id": "a:id/delete_all"})


def test_an_option_beside_cancel_is_an_answer():
    assert "asks a question" in reason("Large", "Cancel")


def test_opening_a_conversation_counts_as_an_act():
    folders = ("Photos", "Documents", "Work")
    assert reason(*folders) == ""
    assert "mark it as read" in reason(*folders, package="com.example.messages")


def lines(first, *more):
    """A row with several lines of text."""
    return {"text": first, "children": tuple(Node(text=each) for each in more)}


def probed(title, *rows, app=""):
    shown = screen({"text": title, "clickable": False, "bounds": (0, 100, 900, 200)}, *rows)
    reasons = refusals(shown, Settings(), True, shared_embedder(), app)
    return [shown.elements[index].label for index, why in reasons.items() if not why]


def test_an_item_is_not_opened_for_being_named_like_a_place():
    assert probed("Chats", "Support", "Family", "Work", "Maria", "Settings") == ["Settings"]
    assert probed("Songs", *(lines(e, "Live") for e in ("Home", "Help", "History"))) == []
    assert probed("Music", "Library", "Account", "Albums") == ["Library", "Account"]


def test_a_list_is_known_by_its_apps_name_its_times_its_title_or_its_selection():
    names = "Family", "Work", "Lisbon"
    assert probed("All", *names) == [*names]
    assert not probed("All", *names, app="Mail")
    assert not probed("All", *(lines(each, "See you", "10:42") for each in names))
    assert not probed("All", *names, {"text": "Personal", "selected": True})
    for title in ("Select folder", "Choisissez", "Open networks"):
        assert not probed(title, *names)


@pytest.mark.parametrize(
    "rule", [{"label": "sett*"}, {"id": "gear"}, {"id": "a:id/gear"}, {"app": "com.example.*"}]
)
def test_a_deny_rule_wins_over_everything(rule):
    row = {"text": "Settings", "resource_id": "a:id/gear"}
    assert reason(row, deny=[rule], allow=[{"label": "Settings"}]) == "a deny rule matches it"
    assert reason(row, deny=[{**rule, "app": "other"}]) == ""


def test_an_empty_rule_matches_nothing():
    assert reason("42", allow=[{}]) and not reason("Settings", deny=[{}])


def test_allowing_an_app_settles_doubts_but_only_a_name_allows_an_act():
    whole_app = [{"app": "com.example.app"}]
    assert reason("42", allow=whole_app) == ""
    assert reason("Delete", allow=whole_app) and reason("Delete", allow=[{"label": "*"}])
    assert reason("Delete", allow=[{"label": "Delete"}]) == ""


@pytest.mark.parametrize(
    "row, loses",
    [
        ({"class_name": "EditText", "text": "Dear Ana"}, True),
        ({"class_name": "EditText", "text": "Search", "hint": "Search"}, False),
        ({"class_name": "EditText", "password": True}, True),
        ("Recording…", True),
        ("正在录音", True),
        ("Recordings", False),
        ("Call in progress", True),
        ({"text": "Ieraksta…", "clickable": False}, True),
        ({"text": "Beigt", "resource_id": "a:id/incall_end_call"}, True),
        ({"text": "00:42", "class_name": "Chronometer", "clickable": False}, True),
        ({"text": "00:00", "class_name": "Chronometer", "clickable": False}, False),
    ],
)
def test_where_leaving_loses_something(row, loses):
    assert bool(leaving_loses(screen(row))) is loses


@pytest.mark.parametrize(
    "label, risk",
    [
        ("Buy now", "spend money"),
        ("支付", "spend money"),
        ("Delete", "delete something"),
        ("Send", "contact someone"),
        ("Clear search", ""),
        ("Dark theme", ""),
    ],
)
def test_which_taps_need_approval(label, risk):
    shown = screen(label)
    assert stakes(shown.elements[0].tap(), shown) == risk


def test_ok_means_what_its_dialog_asks():
    question = {"text": "Erase all photos?", "clickable": False}
    shown = screen(question, {"text": "OK", "resource_id": "android:id/button1"})
    assert stakes(shown.elements[1].tap(), shown) == "delete something"


def test_in_a_dialog_every_answer_agrees_that_does_not_decline():
    title = {"text": "Erase it?", "clickable": False, "resource_id": "android:id/alertTitle"}
    shown = screen(title, "Go ahead", "Keep it", "Cancel")
    assert [bool(stakes(each.tap(), shown)) for each in shown.elements[1:]] == [True, False, False]


@pytest.mark.parametrize(
    "rows, asked",
    [
        (["$4.99", "9,99 zł", "299 ₽"], True),
        (["US$ 12 / month"], True),
        ([lines("3 items", "Checkout")], True),
        (["Add funds"], True),
        (["Kettle $20", "Lamp $9", "Desk $80"], False),
        ([lines("Ana", "Please pay Tom"), "Tom", "Work"], False),
    ],
)
def test_a_button_may_buy_by_its_price_or_its_second_line_but_an_item_does_not(rows, asked):
    shown = screen(*rows)
    assert bool(stakes(shown.elements[0].tap(), shown)) is asked
    assert reason(*rows) or not asked


def test_enter_means_the_button_beside_its_field_unless_it_searches():
    def field(hint):
        return {"class_name": "EditText", "hint": hint, "focused": True}

    assert stakes(Action("enter"), screen(field("Message"), "Send")) == "contact someone"
    assert stakes(Action("enter"), screen(field("Search"), "Send")) == ""


def test_the_models_own_warning_is_heeded():
    assert stakes(Action("tap", (5, 5), sensitive=True), screen("Next"))


@pytest.mark.parametrize(("name", "probed"), [("kfr", False), ("dim_view", False), ("menu", True)])
def test_a_control_with_only_an_id_is_probed_if_that_names_a_place(name, probed):
    assert bool(reason({"resource_id": f"app:id/{name}"})) != probed
