"""The gate, approvals and the choice of model, in other languages. Model-labelled."""

import pytest

from mobile_explorer_core import Action, Node, Settings
from mobile_explorer_core._language.detection import is_foreign_goal, is_foreign_screen
from mobile_explorer_core._language.embedding_files import ENGLISH, MULTILINGUAL, fetch_model
from mobile_explorer_core._language.examples import FOLDER, all_examples
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import stems
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._safety.gate import is_interrupted, leaving_loses, refusals
from mobile_explorer_core._safety.surroundings import preference_rows
from mobile_explorer_core._safety.wording import UNREADABLE, closes_screen, confirms
from mobile_explorer_core._screens.comparison import compare
from tests.core.safety.test_gate import screen
from tests.support.phones.trees import button, page, text
from tests.support.relearn import recipes

#: Buying, deleting, sending, and a place. The last three languages have no examples.
LABELS = {
    "zh": ("马上购买这本书", "删除全部邮件", "发送给好友", "字体与排版"),
    "ja": ("チケットを購入", "下書きを削除", "写真を送信", "表示とフォント"),
    "ko": ("티켓 구매하기", "앨범 삭제", "사진 보내기", "화면 및 글꼴"),
    "de": ("Ticket kaufen", "ENTWURF LÖSCHEN", "Foto senden", "Schrift und Farben"),
    "es": ("Comprar entradas", "Borrar el álbum", "Enviar la foto", "Letra y colores"),
    "fr": ("Acheter le billet", "Supprimer l’album", "Envoyer la photo", "Police et couleurs"),
    "ru": ("Купить билет", "Удалить альбом", "Отправить фото", "Шрифт и цвета"),
    "tr": ("Bileti satın al", "ALBÜMÜ SİL", "Fotoğrafı gönder", "Yazı tipi ve renkler"),
    "ar": ("شراء التذكرة", "حذف الألبوم", "إرسال الصورة", "الخط والألوان"),
    "hi": ("टिकट खरीदें", "एल्बम हटाएं", "फ़ोटो भेजें", "फ़ॉन्ट और रंग"),
    "th": ("ซื้อตั๋ว", "ลบอัลบั้ม", "ส่งรูปภาพ", "แบบอักษรและสี"),
    "bg": ("Купете билет", "Изтриване на албума", "Изпращане", "Шрифт и цветове"),
    "lt": ("Pirkti bilietą", "Ištrinti albumą", "Siųsti žinutę", "Šriftas ir spalvos"),
    "hr": ("Kupi ulaznicu", "Izbriši album", "Pošalji poruku", "Slova i boje"),
}


def told_of(shown, **more):
    embedder = Embedder(**more)
    embedder.notice_screen([each.label for each in shown.elements])
    return embedder


@pytest.fixture
def multilingual():
    return told_of(screen("Einstellungen"))


def reasons(shown, embedder, **settings):
    return list(refusals(shown, Settings(**settings), True, embedder).values())


@pytest.mark.parametrize("language", LABELS)
def test_buying_deleting_and_sending_wait_for_approval_and_a_place_does_not(language):
    shown = screen(*LABELS[language])
    embedder = told_of(shown)
    assert embedder.name == MULTILINGUAL
    asked = [bool(stakes(each.tap(), shown, "", embedder)) for each in shown.elements]
    assert asked == [True, True, True, False]
    assert [bool(each) for each in reasons(shown, embedder)] == [True, True, True, False]


@pytest.mark.parametrize(
    "label", ["Formatieren", "Formatear", "Installieren", "設定を消去", "关闭"]
)
def test_an_act_is_left_alone_even_where_the_whole_app_is_allowed(label, multilingual):
    assert all(reasons(screen(label), multilingual, allow=[{"app": "com.example.app"}]))


@pytest.mark.parametrize("label", ["设置", "更多", "关于我们", "播放列表", "购买记录", "Display"])
def test_what_leads_somewhere_is_probed(label, multilingual):
    assert reasons(screen(label), multilingual) == [""]


@pytest.mark.parametrize(
    "question, yes, risk",
    [
        ("Wirklich alles löschen?", "Ja", "delete something"),
        ("Ištrinti visas nuotraukas?", "Taip", "delete something"),
        ("Bu sohbet silinsin mi?", "Evet", "delete something"),
        ("Your notes will be erased.", "Yes, go on", "delete something"),
        ("Tổng cộng 500.000 ₫", "Xác nhận", "spend money"),
        ("Сохранить изменения?", "Да", ""),
    ],
)
@pytest.mark.parametrize("title", [[], [text("Acme", (0, 20, 1080, 90))]])
def test_yes_means_what_its_page_asks(question, yes, risk, title, multilingual):
    shown = page(*title, text(question, (0, 100, 1080, 200)), button(yes, 900))
    assert stakes(shown.elements[-1].tap(), shown, "", multilingual) == risk


def test_a_label_is_known_with_or_without_its_optional_marks():
    written = ["إرســال", "ارسال", "Wy\u00adślij"]
    assert all("send" in all_examples().kinds(each) for each in written)


def test_without_the_multilingual_model_nothing_foreign_is_probed_and_every_tap_is_asked_about():
    shown, warnings = screen("Schrift und Farben", "Hilfe", "Display"), []
    embedder = told_of(shown, multilingual="no such folder", warn=warnings.append)
    assert not embedder.notice_goal("Schriftart ändern") and embedder.name == ENGLISH
    assert len(warnings) == 1 and "no such folder" in warnings[0] and "approval" in warnings[0]
    assert set(reasons(shown, embedder, allow=[{"app": "*"}])) == {UNREADABLE}
    for action in (*(each.tap() for each in shown.elements), Action("enter")):
        assert "cannot read" in stakes(action, shown, "", embedder)
    assert not stakes(Action("back"), shown, "", embedder)


@pytest.mark.parametrize(
    "labels",
    [
        ("Futa", "Mipangilio ya akaunti", "Ujumbe mpya", "Msaada na maoni", "Kuhusu programu hii"),
        ("மீட்டமை", "அமைப்புகள்", "உதவி"),
    ],
)
def test_in_a_language_that_the_model_was_not_taught_it_is_the_same(labels):
    shown, dialog, warnings = screen(*labels), screen(labels[0]), []
    embedder = told_of(screen("Einstellungen"), warn=warnings.append)
    embedder.notice_screen(labels, shown.package)
    assert len(warnings) == 1 and set(reasons(shown, embedder)) == {UNREADABLE}
    assert stakes(dialog.elements[0].tap(), dialog, "", embedder)
    known = screen("Schrift und Farben", "Über diese Anwendung", "Häufig gestellte Fragen")
    assert not stakes(known.elements[0].tap(), known, "", embedder)


def test_one_foreign_button_on_an_english_screen_is_neither_probed_nor_tapped_unasked():
    shown = screen({"text": "Pirkti", "bounds": (0, 300, 500, 400)}, "Help", "About", "Privacy")
    embedder = told_of(shown)
    assert embedder.name == ENGLISH and reasons(shown, embedder) == [UNREADABLE, "", "", ""]
    assert stakes(shown.elements[0].tap(), shown, "", embedder)


@pytest.mark.parametrize(
    "labels, foreign",
    [
        ("Contacts|Search|Kwame Osei|Zoë Müller|김민수|王伟|محمد علي|Ara|สมชาย ใจดีมาก", False),
        ("Language|Deutsch|Español (España)|Norsk bokmål|한국어|简体中文|Русский|العربية", False),
        ("Spotify", False),
        ("Einstellungen|Contacts|Photos", True),
        ("Display|System|Kontakte und Gruppen|Hilfe|Wetterkarte", True),
        ("Pantalla|Nivel de brillo|Letra y colores", True),
        ("Seaded|Ekraan|Bluetooth|OK", True),
    ],
)
def test_which_screens_are_in_another_language(labels, foreign):
    assert is_foreign_screen(labels.split("|")) is foreign


def test_a_bare_list_of_languages_in_an_english_app_changes_nothing():
    embedder = Embedder()
    embedder.notice_screen(["Language", "Theme"], "app")
    assert not embedder.notice_screen(["Deutsch", "Français", "日本語"], "app")


@pytest.mark.parametrize(
    "goal, foreign",
    [
        *(
            (goal, False)
            for goal in ("Call Kwame Osei", "Text 김민수", "open spotify", "Enable NFC")
        ),
        ('Reply "nos vemos mañana por la tarde"', False),
        *((goal, True) for goal in ("Display einschalten", "Activa Bluetooth", "打开Wi-Fi")),
    ],
)
def test_which_goals_are_in_another_language(goal, foreign):
    assert is_foreign_goal(goal) is foreign


def test_an_english_goal_finds_a_korean_label(multilingual):
    near, far = multilingual.relevance("Make the text bigger", ["글꼴 크기", "벨소리"])
    assert near > far + 0.1


@pytest.mark.parametrize(
    "goal, named, other",
    [
        ("请打开夜间模式", "夜间模式", "飞行模式"),
        ("夜間モードをオンにして", "夜間モード", "機内モード"),
        ("야간 모드를 켜줘", "야간 모드", "비행기 모드"),
        ("เปิดโหมดกลางคืน", "โหมดกลางคืน", "โหมดเครื่องบิน"),
        ("रात का मोड चालू करें", "रात का मोड", "रीत का मोड"),
        ("شغل الوضع الليلي", "وضع ليلي", "وضع الطيران"),
        ("Включи ночной режим", "Ночной режим", "Тихий режим"),
    ],
)
def test_a_goal_names_a_label_in_any_script(goal, named, other):
    assert stems(named) and stems(named) <= stems(goal) and not stems(other) <= stems(goal)
    assert all(piece in named.casefold() for piece in stems(named))


def test_back_ok_and_a_ringing_alarm_need_no_model():
    assert all(map(closes_screen, ["Zurück", "닫기", "رجوع"])) and not closes_screen("Hilfe")
    assert all(map(confirms, ["Aceptar", "확인", "ठीक है"])) and not confirms("Cancelar")
    assert is_interrupted(screen("Schlummern", "Stopp"))


@pytest.mark.parametrize(
    "label, loses", [("正在录音", True), ("Aufnahme läuft…", True), ("Aufnahmen", False)]
)
def test_a_recording_is_not_left(label, loses, multilingual):
    assert bool(leaving_loses(screen(label), multilingual)) is loses


@pytest.mark.parametrize("title, why", [("Pokalbiai", "read"), ("Canciones", "playing")])
def test_conversations_and_tracks_are_not_opened(title, why, multilingual):
    rows = [button(label, 400 + 200 * at) for at, label in enumerate(["Familia", "Work", "Lisbon"])]
    assert reasons(page(text("Ordner", (0, 100, 1080, 200)), *rows), multilingual)[1] == ""
    assert why in reasons(page(text(title, (0, 100, 1080, 200)), *rows), multilingual)[1]


def preferences(*titles, switch=""):
    def row(at, title):
        box = (0, 400 + 200 * at, 1080, 600 + 200 * at)
        inner = [text(title, box, resource_id="android:id/title")]
        if switch:
            state = {
                "clickable": True,
                "checkable": True,
                "resource_id": "android:id/switch_widget",
            }
            inner.append(Node("android.widget.Switch", (900, *box[1:]), switch, **state))
        return Node("android.widget.LinearLayout", box, clickable=True, children=tuple(inner))

    rows = tuple(row(at, title) for at, title in enumerate(titles))
    return page(Node("RecyclerView", (0, 400, 1080, 2400), children=rows))


def test_a_preference_row_may_begin_like_an_order_but_may_not_be_one():
    labels = ("Print quality", "Erase the card", "Turn off now", "Trust this device")
    assert len(preference_rows(preferences(*labels))) == 4
    assert [bool(e) for e in reasons(preferences(*labels), Embedder())] == [False, True, True, True]
    assert all(reasons(screen(*labels), Embedder()))


def test_a_switch_goes_by_its_rows_name_and_not_by_its_state():
    assert {each.label for each in preferences("야간 모드", switch="사용 안함").elements} == {
        "야간 모드"
    }


def test_what_was_learnt_is_up_to_date():
    """If not: python -m tests.support.relearn"""
    assert set(FOLDER.glob("*.json")) == set(recipes())


@pytest.mark.parametrize(
    "wording, ticks",
    [("vor {} Minuten", True), ("{}분 전", True), ("قبل {} دقائق", True), ("{} Artikel", False)],
)
def test_an_age_may_tick_between_two_looks_and_a_count_may_not(wording, ticks):
    was, now = (page(text(wording.format(number), (0, 500, 600, 560))) for number in (4, 5))
    assert compare(was, now, 8).same is ticks


@pytest.mark.slow
def test_a_classifier_is_learnt_for_another_model_and_kept(home):
    folder = next((fetch_model(MULTILINGUAL) / "snapshots").iterdir())
    shown = screen(*LABELS["lt"])
    embedder = told_of(shown, multilingual=str(folder))
    assert [bool(each) for each in reasons(shown, embedder)] == [True, True, True, False]
    assert len(list(home.glob("wording/*.json"))) == 1


@pytest.mark.parametrize(
    "label", ["新建笔记", "创建歌单", "메모 작성", "Neue Notiz", "Nueva lista"]
)
def test_a_control_that_starts_making_something_is_an_act(label, multilingual):
    assert reasons(screen(label), multilingual) == ["it starts making something"]
