"""One trace in OTLP JSON, named by OpenTelemetry's conventions for generative AI."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._record.state import Input, ModelCall, Probe, Step
from mobile_explorer_sessions._export.run import Progress, Run

Span = dict[str, Any]

_INTERNAL, _CLIENT = 1, 3
_STATUS_ERROR = 2


def render(run: Run, progress: Progress) -> Iterator[str]:
    trace = _Trace(run)
    about = {
        "service.name": "mobile-explorer",
        "mobile_explorer.simulated": trace.summary.simulated,
        "mobile_explorer.redacted": run.redacted,
    }
    scope = {"scope": {"name": "mobile_explorer"}, "spans": list(trace.spans(progress))}
    resource = {"resource": {"attributes": _attributes(about)}, "scopeSpans": [scope]}
    # On one line, as the Collector's file receiver wants it.
    yield json.dumps({"resourceSpans": [resource]}, separators=(",", ":")) + "\n"


class _Trace:
    """Spans run on working time from the run's start, since a virtual run takes no real time."""

    def __init__(self, run: Run) -> None:
        self.summary = run.summary
        self._state, self._blobs, self._problems = run.state, run.blobs, run.problems
        self._origin = run.state.events[0].wall if run.state.events else 0.0
        self._id = hashlib.sha256(repr(self._origin).encode()).hexdigest()[:32]
        self._common = {
            "gen_ai.provider.name": "mobile_explorer",
            "gen_ai.request.model": self.summary.model,
            "gen_ai.conversation.id": self._id,
        }

    def spans(self, progress: Progress) -> Iterator[Span]:
        state, summary = self._state, self.summary
        if (started := state.started) is None:
            return
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": summary.agent,
            "gen_ai.input.messages": json.dumps([_message("user", summary.goal)]),
            **self._common,
            **_ours(
                outcome=summary.outcome,
                simulated=summary.simulated,
                device=summary.device,
                answer=summary.answer,
                inferred=" ".join(started.inferred),
                settings=json.dumps(started.settings),
            ),
        }
        failed = summary.outcome in ("error", "interrupted")
        error = (summary.outcome, summary.error or "") if failed else None
        root = self._span(f"invoke_agent {summary.agent}", None, started, None, attributes, error)
        yield root | {"events": list(self._remarks())}
        for probe in state.crawl:
            yield from self._probe(probe, started)
        for step in state.steps:
            progress(step.number / (len(state.steps) + 1))
            yield from self._step(step, started)

    def _step(self, step: Step, run: ev.RunStarted) -> Iterator[Span]:
        screen, steps = step.started.screen, self._state.steps
        end = steps[step.number].started if step.number < len(steps) else None
        attributes = _ours(step=step.number, screen=screen.title, package=screen.package)
        yield self._span("step", run, step.started, end, attributes)
        yield from (self._call(call, step.started, end) for call in step.calls)
        for probe in step.probes:
            yield from self._probe(probe, step.started)
        yield from (self._input(each, step.started) for each in step.inputs)

    def _call(self, call: ModelCall, step: ev.Event, step_end: ev.Event | None) -> Span:
        answer = call.answered
        usage = (answer and answer.usage) or Usage()
        parts = PROMPT.load(self._blobs, call.asked.prompt).parts
        messages = [
            _message(role, *(part.text or "[picture]" for part in group))
            for (_, role), group in groupby(parts, lambda part: (part.message, part.role))
        ]
        attributes = {
            "gen_ai.operation.name": "chat",
            **self._common,
            "gen_ai.input.messages": json.dumps(messages),
            "gen_ai.usage.input_tokens": usage.prompt_tokens,
            "gen_ai.usage.output_tokens": usage.reply_tokens,
            "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens,
            **_ours(purpose=call.asked.purpose, followed_hint=answer and answer.followed_hint),
        }
        error = ("unusable_reply", answer.problem) if answer and answer.problem else None
        if answer:
            reply = _message("assistant", answer.raw)
            reply["finish_reason"] = "error" if error else "stop"
            attributes["gen_ai.output.messages"] = json.dumps([reply])
        name = f"chat {self.summary.model}"
        span = self._span(name, step, call.asked, answer or step_end, attributes, error)
        if answer:
            # The answer may have waited for a rollback before it was taken up.
            came = min(call.asked.time + answer.seconds, max(answer.time, call.asked.time))
            span["endTimeUnixNano"] = self._nanoseconds(came)
        return span | {"kind": _CLIENT}

    def _probe(self, probe: Probe, parent: ev.Event) -> Iterator[Span]:
        result = probe.finished.result if probe.finished else None
        attributes = _ours(label=probe.started.label, result=result)
        error = ("not_restored", "") if result == "failed" else None
        yield self._span("probe", parent, probe.started, probe.finished, attributes, error)
        yield from (self._input(hop, probe.started) for hop in probe.hops)
        for rollback in probe.rollbacks:
            attributes = _ours(
                level=rollback.started.level,
                restored=rollback.finished and rollback.finished.restored,
                distance=rollback.checks[-1].verdict.distance if rollback.checks else None,
            )
            yield self._span(
                "rollback", probe.started, rollback.started, rollback.finished, attributes
            )
            yield from (self._input(each, rollback.started) for each in rollback.inputs)

    def _input(self, sent: Input, parent: ev.Event) -> Span:
        action, finished = sent.started.action, sent.finished
        arguments = {
            name: value
            for name, value in asdict(action).items()
            if name in ("point", "end", "text", "label") and value
        }
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": action.kind,
            "gen_ai.tool.call.arguments": json.dumps(arguments),
            **_ours(role=sent.started.role),
        }
        failed = finished and finished.status != "ok"
        error = (finished.status, finished.message) if finished and failed else None
        name = f"execute_tool {action.kind}"
        return self._span(name, parent, sent.started, finished, attributes, error)

    def _remarks(self) -> Iterator[dict[str, Any]]:
        for event in self._state.events:
            if isinstance(event, ev.Noted):
                fields = _ours(kind=event.kind, message=event.message)
            elif isinstance(event, ev.SideEffectFound):
                fields = _ours(label=event.label, change=event.change, undone=event.undone)
            else:
                continue
            yield self._remark(event.type, event, fields)
        for problem in self._problems:
            fields = _ours(step=problem.step, kind=problem.kind, message=problem.message)
            yield self._remark("problem", self._state.events[problem.seq], fields)

    def _remark(self, name: str, at: ev.Event, fields: dict[str, Any]) -> dict[str, Any]:
        time = self._nanoseconds(at.time)
        return {"timeUnixNano": time, "name": name, "attributes": _attributes(fields)}

    def _span(
        self,
        name: str,
        parent: ev.Event | None,
        start: ev.Event,
        end: ev.Event | None,
        attributes: dict[str, Any],
        error: tuple[str, str] | None = None,
    ) -> Span:
        """Without an `end`, it lasts as long as the record. An `error` is a type and a message."""
        return {
            "traceId": self._id,
            "spanId": self._span_id(start),
            "parentSpanId": self._span_id(parent) if parent else "",
            "name": name.strip(),
            "kind": _INTERNAL,
            "startTimeUnixNano": self._nanoseconds(start.time),
            "endTimeUnixNano": self._nanoseconds(end.time if end else self._state.time),
            "attributes": _attributes(attributes | {"error.type": error and error[0]}),
            "status": {"code": _STATUS_ERROR, "message": error[1]} if error else {},
        }

    def _span_id(self, start: ev.Event) -> str:
        return f"{self._id[:8]}{start.seq + 1:08x}"

    def _nanoseconds(self, working_time: float) -> str:
        return str(round(self._origin * 1e9) + round(working_time * 1e9))


def _message(role: str, *texts: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text} for text in texts]}


def _ours(**values: object) -> dict[str, Any]:
    return {f"mobile_explorer.{name}": value for name, value in values.items()}


def _attributes(values: dict[str, Any]) -> list[dict[str, Any]]:
    given = ((key, value) for key, value in values.items() if value not in (None, ""))
    return [{"key": key, "value": _value(value)} for key, value in given]


def _value(value: bool | int | str) -> dict[str, Any]:
    if isinstance(value, bool):
        return {"boolValue": value}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}
