"""The library's index, and searching through it."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from mobile_explorer_sessions import Library, Recorder
from mobile_explorer_sessions._library.table import grouped

PICTURE = Image.new("RGB", (54, 120), "white")


def run(path, prompt="What next?", reply="Tap.", error=None):
    with Recorder("A goal", path) as recorder:
        recorder.screen(PICTURE)
        recorder.model_call(prompt, reply)
        recorder.finish("error" if error else "done", error=error)


@pytest.fixture
def library(folder):
    run(folder / "zh.mxs", "请打开设置中的深色模式", "点击Wi-Fi开关")
    run(
        folder / "mixed.mxs",
        "설정을 열어 주세요. เปิดการตั้งค่า",
        "Öffne die STRASSE. सेटिंग खोलें. ReadTimeout",
    )
    run(folder / "reset.mxs", error="Connection reset by peer (HTTP 503)")
    return Library(folder)


def found(library, search):
    return sorted(entry.path.stem for entry in library.entries(search))


def test_errors_prompts_and_replies_are_searched_in_any_script(library):
    expected = {
        "zh": ["深色", "色", "开设置", "wi-fi", "击wi"],
        "mixed": ["설정", "ตั้งค่า", "öffne straße", "सेटिंग", "timeout", "readtime"],
        "reset": ["connection RESET", '"reset by peer"', "(HTTP 503)", "peer next"],
        "": ["色深", '"peer reset"', "peer 深色", "NOT", "peer OR 深色"],
    }
    for name, searches in expected.items():
        assert {each: found(library, each) for each in searches} == dict.fromkeys(
            searches, name.split()
        )


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\"'*^():{}+-\\\0\ud800 aN深"))
def test_no_search_is_taken_for_a_query(library, search):
    assert set(found(library, f"{search} peer")) <= {"reset"}


def test_a_damaged_index_is_made_anew(library, folder, home):
    before = library.entries()
    assert Library(folder).entries() == before
    (index,) = (home / "indexes").glob("*.sqlite")
    index.write_bytes(b"junk" * 5000)
    assert Library(folder).entries() == before
    assert found(Library(folder), "深色") == ["zh"]


def test_it_works_where_no_index_can_be_written(library, home):
    home.write_text("a file in the way")
    assert found(library, "深色") == ["zh"]


def test_a_password_typed_after_a_scan_never_reaches_the_index(library, folder, home):
    with Recorder("Log in with hunter2secret", folder / "live.mxs") as recorder:
        recorder.screen(PICTURE)
        assert found(library, "hunter2secret") == ["live"]
        recorder.action("type", text="hunter2secret", secret=True)
    assert found(library, "hunter2secret") == []
    assert all(b"hunter2" not in file.read_bytes() for file in (home / "indexes").iterdir())


def test_a_search_ignores_accents_width_spacing_and_stray_quotes(folder):
    Recorder("Call Zoe\u0301’s\nİstanbul office over ＷＩＦＩ", folder / "row.mxs").finish()
    run(folder / "reply.mxs", reply="Open the Café.")
    for search in ("Zoé's", '"zoe\'s istanbul"', "«office over wifi»", '"office'):
        assert found(Library(folder), search) == ["row"], search
    assert found(Library(folder), "CAFE") == ["reply"]


def test_a_tag_is_one_however_it_was_spelt(folder):
    for name, tag in enumerate(("Été", "e\u0301te\u0301")):
        Recorder("A goal", folder / f"{name}.mxs", tags=tag).finish()
    (group,) = grouped(Library(folder).entries(tag="été "), "tag")
    assert len(group.entries) == 2
