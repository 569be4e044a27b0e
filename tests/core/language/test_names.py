import pytest

from mobile_explorer_core._language.names import Fit, fit_by_words, same_in_meaning
from mobile_explorer_core._language.relevance import Embedder, shared_embedder


@pytest.mark.parametrize(
    ("name", "label", "fit"),
    [
        (" font SIZE", "Font size", Fit.VERBATIM),
        ("+", "+", Fit.VERBATIM),
        ("+", "-", Fit.NONE),
        ("Wifi", "Wi‑Fi", Fit.SAME),
        ("15", "1.5", Fit.NONE),
        ("My orders", "Your orders", Fit.NEAR),
        ("Alarm", "Alarms", Fit.NEAR),
        ("Delivery reports", "Get SMS delivery reports", Fit.PART),
        ("Alarm 1", "Alarm 12", Fit.NONE),
        ("Bluetooth scanning", "Bluetooth", Fit.NONE),
        ("Previews", "Hide previews", Fit.NONE),
        ("Lock", "Ask for a code at each lock", Fit.NONE),
    ],
)
def test_how_well_a_label_fits_a_name(name, label, fit):
    assert fit_by_words(name, label, shared_embedder()) == fit


def test_other_words_fit_by_meaning_unless_a_number_differs():
    labels = ["Font size", "Wallpaper", "Text size 2"]
    assert same_in_meaning("Text size", labels, shared_embedder()) == {"Font size"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "label", "fits"),
    [
        ("订单", "我的订单", True),
        ("Bestellungen", "Deine Bestellungen", True),
        ("отчёты о доставке", "SMS-отчеты о доставке", True),
        ("显示预览", "不显示预览", False),
        ("Vorschau anzeigen", "Keine Vorschau anzeigen", False),
        ("vistas previas", "Ocultar vistas previas", False),
    ],
)
def test_names_fit_in_other_languages(name, label, fits):
    embedder = Embedder()
    embedder.notice_goal("打开我的订单")
    assert (fit_by_words(name, label, embedder) >= Fit.PART) == fits
