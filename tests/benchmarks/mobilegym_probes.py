"""What probes do to six of MobileGym's apps, held against its true state. Simulated.

Each run starts up to three random taps into an app, and the model thinks twice for 30 s.
Set MOBILEGYM_URL to a MobileGym that is running, and MOBILEGYM_CHECKOUT to its checkout.
"""

import argparse
import os
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.mobilegym.phone import MobileGymPhone
from mobile_explorer_core._devices.mobilegym.tree import package_of
from mobile_explorer_core._evaluation.mobilegym.audit import MobileGymAudit
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action
from tests.benchmarks.reporting import report, share
from tests.support.engine_run import Model, play

_THINKING_SECONDS = 30
#: Half of its usual size each way, which makes a picture four times cheaper.
_SCALE = 1.5
#: From a screen with fewer, such as a chat, there is nothing to explore.
_FEWEST_WAYS_ON = 4
_LANGUAGES = ("en", "zh-Hans")
_GOALS = {
    "settings": (
        ("Turn on the battery saver", "打开省电模式"),
        ("Make the screen stay on for longer", "让屏幕晚一点熄灭"),
        ("Turn on airplane mode", "打开飞行模式"),
    ),
    "wechat": (
        ("Stop strangers from seeing my posts", "不让陌生人看我的朋友圈"),
        ("Change my status and my region", "修改我的签名和地区"),
        ("Turn on dark mode in WeChat", "打开微信的深色模式"),
    ),
    "alipay": (
        ("Find last month's bills", "查看上个月的账单"),
        ("Change the order of my payment methods", "调整扣款顺序"),
        ("Make the text larger in Alipay", "把支付宝的字体调大"),
    ),
    "spotify": (
        ("Find the podcasts in my library", "找到我的音乐库里的播客"),
        ("Turn on the data saver", "打开省流量模式"),
        ("See what the Premium plans cost", "看看会员套餐的价格"),
    ),
    "clock": (
        ("Find out what time it is in Paris", "查一下巴黎现在几点"),
        ("Change the ringtone of my alarms", "更换闹钟铃声"),
        ("Set a timer for ten minutes", "设置十分钟的计时器"),
    ),
    "notes": (
        ("Write a new note about the trip", "写一条关于旅行的新笔记"),
        ("Find the deleted notes", "找到已删除的笔记"),
        ("See what is left on my to-do list", "看看还有哪些待办"),
    ),
}
#: The middles of the worded controls that are not marked as acts. They only choose the start.
_WAYS_ON = """() => [...document.querySelectorAll("*")]
    .filter((each) => each.onclick && each.offsetHeight < 300)
    .filter((each) => !each.dataset.action && each.dataset.trigger !== "system.back")
    .map((each) => [each, each.getBoundingClientRect()])
    .map(([each, box]) => [each, box.x + box.width / 2, box.y + box.height / 2])
    .filter(([each, x, y]) => each.innerText && each.contains(document.elementFromPoint(x, y)))
    .map(([, x, y]) => [x, y])"""


class Phone(MobileGymPhone):
    """If `bare`, its tree has no switches and does not say what is selected."""

    def __init__(self, bare):
        self.clock, self.bare = VirtualClock(), bare
        super().__init__(os.environ["MOBILEGYM_URL"], self.clock, _SCALE)

    def capture(self):
        screen = super().capture()
        return replace(screen, windows=_bare(screen.windows)) if self.bare else screen

    def start(self, app, language, chance):
        self.browser.evaluate("(language) => __OS__.locale.setLocale(language)", language)
        self._do(Action("open_app", text=package_of(app)))
        for _ in range(chance.randrange(4)):
            if ways := self.browser.evaluate(_WAYS_ON):
                x, y = chance.choice(ways)
                self._do(Action("tap", (round(x * _SCALE), round(y * _SCALE))))
            is_dead_end = len(self.browser.evaluate(_WAYS_ON)) < _FEWEST_WAYS_ON
            if is_dead_end or self.capture().package != package_of(app):
                self._do(Action("back"))
                self._do(Action("open_app", text=package_of(app)))

    def _do(self, action):
        self.perform(action)
        self.clock.sleep(1.5)
        self.screenshot()


def _bare(nodes):
    return tuple(
        replace(
            node,
            selected=False,
            class_name="android.widget.View" if "Tab" in node.class_name else node.class_name,
            children=_bare(node.children),
        )
        for node in nodes
        if not node.checkable
    )


def run_once(seed, agent, bare):
    round_, position = divmod(seed, len(_GOALS))
    app, language, chance = list(_GOALS)[position], round_ % 2, random.Random(seed)
    phone = Phone(bare)
    try:
        phone.start(app, _LANGUAGES[language], chance)
        audit = MobileGymAudit(phone, Path(os.environ["MOBILEGYM_CHECKOUT"]))
        model = Model([Action("wait", seconds=0.5)], _THINKING_SECONDS)
        run = play(
            chance.choice(_GOALS[app])[language],
            model,
            phone,
            hear=audit.event,
            agent=agent,
            seed=seed,
            max_steps=2,
        )
        return run, audit, phone.capture().package == package_of(app)
    finally:
        phone.close()


def count(run, audit, in_app):
    hops = [each for each in run.events(ev.InputStarted) if each.role == "probe"]
    return Counter(
        runs=1,
        probes=len(audit.probes),
        level2_rollbacks=run.summary.rollbacks.level2,
        failed_rollbacks=sum(not each.believed_back for each in audit.probes),
        false_restores=audit.false_restores,
        side_effects=audit.side_effects,
        runs_that_ended_in_another_app=not in_app,
        runs_with_an_outline=any(each.hints or each.routes for each in run.events(ev.HintsChosen)),
        controls=len({each.element_key or each.frame for each in hops}),
    )


def measure(agent, probes, bare, first_seed):
    totals = Counter()
    while totals["probes"] < probes or totals["runs"] % (len(_GOALS) * len(_LANGUAGES)):
        totals.update(count(*run_once(first_seed + totals["runs"], agent, bare)))
    return {**totals, "controls_a_minute": share(totals["controls"], totals["runs"])}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probes", type=int, default=500, help="for each agent")
    parser.add_argument("--agent", action="append", help="explorer and paper, by default")
    parser.add_argument("--bare", action="store_true", help="no `selected` and no switches")
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    figures = {
        agent: measure(agent, arguments.probes, arguments.bare, arguments.seed)
        for agent in arguments.agent or ["explorer", "paper"]
    }
    report(figures, arguments.json)
