import json
import sys

import pytest

from mobile_explorer_app import main
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._reasoners.registry import model_choices, open_reasoner
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings
from tests.support.models.model_requests import a_request
from tests.support.plug_ins import install_plug_in

PLUG_IN = """
from mobile_explorer_core import Action, Reasoner, Reply

class Parrot(Reasoner):
    def __init__(self, words="hello"):
        self.words = words

    def decide(self, request, prompt, call):
        return Reply(Action("answer", text=self.words))
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("eye.gguf", "mmproj-eye.gguf"):
        (tmp_path / name).write_bytes(b"GGUF")
    (tmp_path / "pointer.gguf").write_text("version https://git-lfs")


@pytest.fixture
def plug_ins(tmp_path, monkeypatch):
    install_plug_in(
        tmp_path,
        monkeypatch,
        "parrot_model",
        PLUG_IN,
        "mobile_explorer.reasoners",
        "parrot",
        "Parrot",
    )


def test_the_default_is_labelled_as_no_vlm():
    assert open_reasoner(Settings()).info.simulated
    assert model_choices()[0] == ("navigator", "Built-in stand-in, not a VLM")


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"model": "gpt"}, "no model 'gpt'. Choose from: navigator, qwen3-vl-4b"),
        ({"model": "gone.gguf"}, "Cannot read the model file gone.gguf"),
        ({"model": "pointer.gguf"}, "not a GGUF file"),
        ({"model": "eye.gguf"}, "add --mmproj PATH, such as .*mmproj-eye.gguf"),
        ({"model": "eye.gguf", "mmproj": "gone"}, "Cannot read the projector file gone"),
        ({"model": "hf:eye"}, "hf:OWNER/REPO"),
        ({"model": "phone:99999"}, "phone:8080"),
        ({"model": "phone"}, "phone:8080"),
        ({"model": "localhost:8080/v1"}, "must start with http"),
        ({"dialect": "owl"}, "no dialect 'owl'. Choose from: indexed, "),
    ],
)
def test_unusable_input_gets_one_line_of_advice(files, settings, advice):
    with pytest.raises(UsageError, match=advice) as caught:
        open_reasoner(Settings(**settings))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("model", ["eye.gguf", "qwen3-vl-4b", "hf:maker/Eye-GGUF"])
def test_without_the_extra_the_error_gives_the_command(files, monkeypatch, model):
    monkeypatch.setitem(sys.modules, "llama_cpp", None)
    with pytest.raises(UsageError, match=r'start\.py add llama.*pip install "\.\[llama\]"'):
        open_reasoner(Settings(model=model, mmproj="mmproj-eye.gguf"))


@pytest.mark.parametrize(("spec", "words"), [("parrot", "hello"), ("Parrot:a.gguf", "a.gguf")])
def test_a_plug_in_is_found_by_its_entry_point(plug_ins, spec, words):
    reasoner = open_reasoner(Settings(model=spec))
    assert reasoner.start(a_request()).result().action == Action("answer", text=words)
    assert reasoner.info.name.lower() == "parrot"
    assert ("parrot", "Plug-in") in model_choices()


def test_a_plug_in_makes_a_recorded_run(plug_ins, capsys):
    assert main(["run", "Speak", "--model", "parrot:hi", "--agent", "sequential", "--json"]) == 0
    ran = json.loads(capsys.readouterr().out)
    assert (ran["outcome"], ran["answer"], ran["model"]) == ("done", "hi", "parrot")


@pytest.mark.parametrize(("spec", "cause"), [("broken", "Missing"), ("odd", "not give a Reasoner")])
def test_a_faulty_plug_in_is_named(plug_ins, spec, cause):
    with pytest.raises(UsageError, match=f"'{spec}'.*{cause}"):
        open_reasoner(Settings(model=spec))
