"""Small made-up logs in MobileWorld's format."""

import gzip
import json

PASSED, FAILED = "score: 1.0\nreason: success", "score: 0.0\nreason: No email found"
ANSWER = {"action_type": "answer", "text": "task finished"}
SCROLL = {"action_type": "scroll", "direction": "down"}


def click(row):
    return {"action_type": "click", "x": 50, "y": 100 + 200 * row}


def typed(text):
    return {"action_type": "input_text", "text": text}


def answer(text):
    return {"action_type": "answer", "text": text}


def ask(text):
    return {"action_type": "ask_user", "text": text}


def failed(reason):
    return f"score: 0.0\nreason: {reason}"


def task(actions, result=PASSED, goal="Reply to Daniel", reply="I will go on."):
    """An action may be paired with a reply of its own."""
    pairs = (each if isinstance(each, tuple) else (each, reply) for each in actions)
    steps = [
        {"task_goal": goal, "step": number, "prediction": said, "action": action}
        for number, (action, said) in enumerate(pairs, 1)
    ]
    return {"traj": steps, "result": result}


def bundle(path, tasks):
    meta = {"original_width": 1080, "original_height": 2400}
    path.write_bytes(gzip.compress(json.dumps({"_meta": meta, **tasks}).encode()))
    return path
