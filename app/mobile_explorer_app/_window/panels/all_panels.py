"""One of each panel."""

from mobile_explorer_app._window.inspector.inspector import Inspector
from mobile_explorer_app._window.panels.breakpoints import BreakpointList
from mobile_explorer_app._window.panels.cause import CausePanel
from mobile_explorer_app._window.panels.distance_plot import DistancePlot
from mobile_explorer_app._window.panels.event_lists import Events, Problems
from mobile_explorer_app._window.panels.library import LibraryPanel
from mobile_explorer_app._window.panels.mirror import Mirror
from mobile_explorer_app._window.panels.output import Output
from mobile_explorer_app._window.panels.replay_bar import ReplayBar
from mobile_explorer_app._window.panels.run_bar import RunBar
from mobile_explorer_app._window.panels.status_line import StatusLine
from mobile_explorer_app._window.panels.timeline import Timeline
from mobile_explorer_app._window.panels.transcript import TranscriptPanel
from mobile_explorer_app._window.panels.tree import TreeView
from mobile_explorer_app._window.panels.tuning import Tuning
from mobile_explorer_app._window.panels.welcome import Welcome
from mobile_explorer_app._window.workbench.parts import Workbench


class Panels:
    def __init__(self, bench: Workbench) -> None:
        session, settings, commands = bench.session, bench.settings, bench.commands
        self.run_bar = RunBar(bench)
        self.status = StatusLine(session, bench.runner, bench.loader, commands, bench.review)
        self.library = LibraryPanel(session, bench.library, commands)
        self.tuning = Tuning(session, settings)
        self.breakpoints = BreakpointList(settings, bench.runner)
        self.mirror = Mirror(session, bench.runner, commands, bench.review)
        self.welcome = Welcome(with_examples=not bench.runner.plugged)
        self.tree = TreeView(session, settings, commands, bench.review)
        self.transcript = TranscriptPanel(session, bench.review)
        self.cause = CausePanel(bench)
        self.output = Output(bench.runner)
        self.distances = DistancePlot(session, settings)
        self.inspector = Inspector(session, settings, commands)
        self.problems = Problems(session, bench.review)
        self.events = Events(session)
        self.transport = ReplayBar(session, commands, self.problems.seqs)
        self.timeline = Timeline(session, settings)
        commands.fit_timeline.triggered.connect(self.timeline.fit)
