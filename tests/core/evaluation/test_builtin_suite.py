from collections import Counter
from statistics import mean

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_core._evaluation.suite_tasks import Task
from tests.support.phones.finger import Finger
from tests.support.solutions import solve

TASKS = {task.id: task for task in load_suite("builtin").tasks}
each_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
#: Enough for every value of every parameter.
SEEDS = range(4)


class CountingFinger(Finger):
    steps = 0

    def send(self, kind, *points, **details):
        # An agent taps a field and types into it in one step.
        self.steps += not details.get("clear")
        return super().send(kind, *points, **details)


def prepared(instance, seed=0):
    clock = VirtualClock()
    phone = VirtualPhone(clock, seed)
    instance.prepare(phone)
    return phone, CountingFinger(phone, clock)


@each_task
def test_a_task_fails_untouched_and_passes_once_solved(task):
    assert max(map(len, task.params.values())) <= len(SEEDS)
    for seed in SEEDS:
        instance = task.instantiate(seed)
        phone, finger = prepared(instance, seed)
        assert not instance.judge(phone, "")
        assert not instance.judge(phone, instance.goal)

        answer = solve(task.id, finger, instance.values)

        assert instance.judge(phone, answer), (instance.goal, answer)
        assert 1.3 <= task.max_steps / (finger.steps + 1 + bool(answer)) <= 3


@each_task
def test_a_task_survives_the_trip_to_a_worker_and_varies_with_the_seed(task):
    copy = Task.model_validate_json(task.model_dump_json())
    assert copy == task
    assert copy.instantiate(7) == task.instantiate(7)
    assert task.instantiate(0).values != task.instantiate(1).values


def test_the_suite_spans_six_categories_and_every_app():
    categories = Counter(task.category for task in TASKS.values())
    assert len(TASKS) >= 40
    assert len(categories) == 6
    assert min(categories.values()) >= 5
    checks = [check for task in TASKS.values() for check in task.instantiate(0).checks]
    assert all(check.state or check.answer for check in checks)
    assert len({check.state.split(".")[0] for check in checks if check.state}) == 11


def test_doing_more_than_was_asked_fails():
    instance = TASKS["delete-note"].instantiate(0)
    phone, finger = prepared(instance)
    solve("delete-note", finger, instance.values)
    finger.tap("Bike lock", "More options", "Delete", "Delete")
    assert not instance.judge(phone, "")


def test_the_trip_planner_is_crowded():
    _, finger = prepared(TASKS["trip-add-stop"].instantiate(0))
    route = ("Trips", "Kyoto", "Hotels", "Kyoto Grand")
    assert 44 <= mean(len(finger.tap(label).look().elements) for label in route) <= 52


def test_the_case_studies_set_their_conditions():
    phone, finger = prepared(TASKS["new-note-interrupted"].instantiate(0))
    seen = set()
    for _ in range(600):
        finger.clock.sleep(2)
        seen.add(phone.truth.position().popup)
    assert seen == {"", "alarm", "message", "call", "notification"}

    phone, _ = prepared(TASKS["wifi-while-playing"].instantiate(0))
    assert phone.truth.data()["player"]["playing"]
