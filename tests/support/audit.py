"""The audit of `eval`, with further counts for the tests and the benchmarks."""

from mobile_explorer_core._evaluation.audit import Audit
from mobile_explorer_core._record import events as ev


class CloseAudit(Audit):
    def __init__(self, phone):
        super().__init__(phone)
        self.visible = 0
        """The side effects that show on the screen that the probe began on."""
        self.visible_unreported = 0
        self.wrong_screen_actions = 0
        self.under_pop_up = 0
        """Taps that met a pop-up which was not there at the look before them."""
        self.covered_taps = 0
        """Taps that were meant for one control, and hit a bar or an overlay above it."""
        self._trait_taps = getattr(phone.truth, "trait_taps", list)
        self._aimed_at, self._taps_seen = "", len(self._trait_taps())
        self._step_position = None
        self._reported = self._popup_seen = False

    def frame(self, frame):
        self._popup_seen = bool(self._phone.truth.position().popup)

    def event(self, event):
        match event:
            case ev.StepStarted():
                self._step_position = self._position()
            case ev.ProbeStarted() | ev.SideEffectFound():
                self._reported = isinstance(event, ev.SideEffectFound)
            case ev.InputStarted():
                self._judge_input(event)
            case ev.InputFinished():
                hit = self._trait_taps()
                self.covered_taps += any(each != self._aimed_at for each in hit[self._taps_seen :])
                self._taps_seen = len(hit)
        super().event(event)

    def _judge_input(self, event):
        self._aimed_at = event.action.label
        if event.action.point and self._phone.truth.position().popup and not self._popup_seen:
            self.under_pop_up += 1
        if event.role in ("action", "route") and self._step_position is not None:
            self.wrong_screen_actions += self._position() != self._step_position
            self._step_position = None

    def _judge_probe(self, wanted, believed_back):
        shows = super()._judge_probe(wanted, believed_back)
        self.visible += shows or self._undone
        self.visible_unreported += shows and not self._reported
        return shows
