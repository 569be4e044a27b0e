"""Our llama.cpp path against llama-cpp-python's stock chat handler and llama-server, and how much
exploring slows it.

All three get the same SmolVLM files, threads, screenshots and fixed 1,000-token prefix, and take
turns step by step, since a shared machine's speed drifts. Needs
`python -m tests.support.models.smolvlm`, and llama-server on the path or in LLAMA_SERVER.
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from itertools import count, cycle, islice
from pathlib import Path

from llama_cpp import Llama
from llama_cpp.llama_chat_format import MTMDChatHandler
from PIL import ImageDraw

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.clock import VirtualClock, WallClock
from mobile_explorer_core._language.relevance import shared_embedder
from mobile_explorer_core._reasoners.interface.reasoner import Call, Reasoner
from mobile_explorer_core._reasoners.llama.child import default_threads
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._record.request import Message, ModelInfo, Prompt, Reply
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._wire.apis.chat import chat_message
from mobile_explorer_sessions import Session, SessionWriter
from tests.benchmarks.reporting import report
from tests.support.models import smolvlm
from tests.support.models.llama_server import llama_server
from tests.support.models.model_requests import no_progress
from tests.support.phones.rigged import RiggedPhone

TARGETS = {"ratio_to_stock": 0.8, "ratio_to_llama_server": 1.0, "exploring_ratio": 1.1}
PREFIX_TOKENS = 1000
REPLY_TOKENS = 16
APPS = ("settings", "trips", "notes", "shop", "contacts", "files")


def prefix_of(llama):
    rules = "".join(f"Rule {n}: read the whole screen before you choose. " for n in range(200))
    return llama.detokenize(llama.tokenize(rules.encode(), False)[:PREFIX_TOKENS]).decode()


def prompts(prefix):
    """Endless, and no picture comes twice, so that no cache of encodings can help."""
    phone = RiggedPhone(VirtualClock())
    for step, app in zip(count(1), cycle(APPS)):
        phone.truth.start_on(app)
        screen = phone.peek()
        picture = screen.frame.image((540, 1200))
        ImageDraw.Draw(picture).text((250, 10), str(step), "red", font_size=30)
        labels = ", ".join(element.label for element in screen.elements[:12])
        question = f"Step {step}. Elements: {labels}. Describe the screen in detail."
        user = Message("user", (Frame.from_image(picture), question))
        yield Prompt((Message("system", (prefix,)), user))


def asker(settings, stack):
    """Asks through one of our backends, and gives the prompt's and the reply's tokens."""
    model = stack.enter_context(closing(open_reasoner(settings)))
    model.load(no_progress)

    def ask(prompt):
        usage = model.backend.complete(prompt, REPLY_TOKENS, Call()).usage
        return usage.prompt_tokens, usage.reply_tokens

    return ask


def stock_asker(llama):
    def ask(prompt):
        messages = [chat_message(message) for message in prompt.messages]
        reply = llama.create_chat_completion(messages, max_tokens=REPLY_TOKENS, temperature=0)
        return reply["usage"]["prompt_tokens"], reply["usage"]["completion_tokens"]

    return ask


def race(askers, questions):
    """Medians from the second step on. The ratios are of the same step, taken moments apart."""
    seconds, figures = {name: [] for name in askers}, {}
    names = list(askers)
    for step, prompt in enumerate(questions):
        for name in islice(cycle(names), step, step + len(names)):
            began = time.perf_counter()
            figures[f"{name}_last_prompt_and_reply_tokens"] = askers[name](prompt)
            seconds[name].append(time.perf_counter() - began)
    for name, times in seconds.items():
        figures[f"{name}_first_step_seconds"] = round(times[0], 2)
        figures[f"{name}_seconds"] = round(statistics.median(times[1:]), 2)
        if name != "ours":
            figures[f"ratio_to_{name}"] = median_ratio(seconds["ours"][1:], times[1:])
    return dict(sorted(figures.items()))


class Ponderer(Reasoner):
    """Does a step's real inference, and then finishes."""

    info = ModelInfo("SmolVLM")

    def __init__(self, ask, question):
        self._ask, self._question = ask, question

    def decide(self, request, prompt, call):
        self._ask(self._question)
        return Reply(Action("finish"))


def one_step(settings, app, reasoner):
    """A recorded step in an app that is new to the agent: the model's seconds, and the probes."""
    clock = WallClock()
    phone = RiggedPhone(clock)
    phone.truth.start_on(app)
    with tempfile.TemporaryDirectory() as folder:
        with SessionWriter(Path(folder, "step.mxs")) as writer:
            maps = MapStore(Path(folder))
            Run(
                Engine("Find the help page", reasoner), settings, phone, writer, clock, maps=maps
            ).run()
        with Session(writer.path) as session:
            [step] = session.state().steps
    return step.calls[0].answered.seconds, len(step.probes)


def exploring(settings, ask, questions, rounds):
    """The virtual phone is drawn on the same cores, which a real phone would spare them."""
    shared_embedder().load(no_progress)
    seconds, cpu, probes = {"sequential": [], "explorer": []}, Counter(), 0
    for number, app in zip(range(rounds), cycle(APPS)):
        for agent in sorted(seconds, reverse=bool(number % 2)):
            reasoner = Ponderer(ask, next(questions))
            began = time.process_time()
            taken, made = one_step(settings.changed(agent=agent), app, reasoner)
            cpu[agent] += time.process_time() - began
            seconds[agent].append(taken)
            probes += made
    return {
        "alone_seconds": round(statistics.median(seconds["sequential"]), 2),
        "exploring_seconds": round(statistics.median(seconds["explorer"]), 2),
        "probes_a_step": round(probes / rounds, 1),
        "exploring_cpu_seconds_a_step": round((cpu["explorer"] - cpu["sequential"]) / rounds, 2),
        "exploring_ratio": median_ratio(seconds["explorer"], seconds["sequential"]),
    }


def median_ratio(times, baseline):
    return round(statistics.median(a / b for a, b in zip(times, baseline, strict=True)), 3)


def measure(steps, rounds, threads):
    settings = smolvlm.settings(threads=threads, context_size=2048)
    with ExitStack() as stack:
        llama = Llama(
            settings.model,
            chat_handler=MTMDChatHandler(settings.mmproj, verbose=False),
            n_ctx=settings.context_size,
            n_threads=threads,
            n_threads_batch=threads,
            verbose=False,
        )
        stack.enter_context(closing(llama))
        questions, ours = prompts(prefix_of(llama)), asker(settings, stack)
        port = stack.enter_context(llama_server(settings, "--threads", str(threads)))
        served = asker(settings.changed(model=f"http://127.0.0.1:{port}/v1"), stack)
        askers = {"ours": ours, "stock": stock_asker(llama), "llama_server": served}
        figures = {"threads": threads, **race(askers, islice(questions, steps))}
        figures |= exploring(settings, ours, questions, rounds)
    met = all(figures[name] <= target for name, target in TARGETS.items())
    return {**figures, "targets": TARGETS, "met": met}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, choices=range(2, 51), default=5, metavar="N")
    parser.add_argument("--rounds", type=int, choices=range(1, 51), default=6, metavar="N")
    parser.add_argument("--threads", type=int, default=default_threads(), metavar="N")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    report(measure(arguments.steps, arguments.rounds, arguments.threads), arguments.json)
