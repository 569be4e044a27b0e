"""Where the panels stand in the window."""

from PySide6.QtCore import QMargins, QObject, QRect, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QStackedWidget, QTabWidget, QToolBar, QWidget

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.preferences import Preferences
from mobile_explorer_app._window.widgets.basic import column, holding, splitter
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._settings.switches import AGENTS

_Area = Qt.DockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
#: Room for the title bar and the borders, whose size is known only once the window is shown.
_FRAME = QMargins(8, 48, 8, 12)


class DockLayout(QObject):
    def __init__(self, bench: Workbench, panels: Panels, preferences: Preferences) -> None:
        super().__init__(bench.window)
        self._bench, self._panels, self._preferences = bench, panels, preferences
        window, commands = bench.window, bench.commands
        status = QToolBar("Status", movable=False)
        status.setObjectName("Status")
        status.addWidget(panels.status)
        for bar in (panels.run_bar, status):
            bar.toggleViewAction().setVisible(False)
            window.addToolBar(bar)
            window.addToolBarBreak()

        self._below = QTabWidget(tabBarAutoHide=True)
        self._below.addTab(panels.steps, "Steps")
        self._probing, self._tuning_put_away = True, False
        self._below.addTab(panels.distances, "Distances")
        self._below.setCurrentWidget(panels.distances)
        bench.runner.changed.connect(self._offer_output)
        self._plots = splitter(
            panels.tree, self._below, orientation=_DOWN, childrenCollapsible=False
        )
        self._middle = QStackedWidget()
        self._middle.addWidget(panels.welcome)
        self._middle.addWidget(self._plots)
        middle = holding(column(bench.notices, self._middle, spacing=0))
        self._centre = splitter(panels.mirror, middle, childrenCollapsible=False)
        self._centre.setStretchFactor(1, 1)
        self._plots.setStretchFactor(0, 1)
        window.setCentralWidget(self._centre)

        window.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        contents = {
            "Sessions": panels.library,
            "Tuning": panels.tuning,
            "Breakpoints": panels.breakpoints,
            "Inspector": panels.inspector,
            "Problems": panels.problems,
            "Events": panels.events,
            "Timeline": holding(column(panels.transport, panels.timeline, margin=2, spacing=1)),
        }
        self.docks = {name: self._dock(name, content) for name, content in contents.items()}
        self._show_titles(False)
        if not window.restoreGeometry(preferences.layout("geometry")):
            room = window.screen().availableGeometry().marginsRemoved(_FRAME)
            window.setGeometry(QRect(room.topLeft(), room.size().boundedTo(QSize(1600, 960))))
        self.reset()
        window.restoreState(preferences.layout("docks"))
        self._centre.restoreState(preferences.layout("centre"))
        self._plots.restoreState(preferences.layout("plots"))

        commands.reset_layout.triggered.connect(self.reset)
        commands.rearrange.toggled.connect(self._show_titles)
        commands.search.triggered.connect(self._search)
        for jump in (commands.next_problem, commands.previous_problem, commands.first_wrong):
            jump.triggered.connect(self.docks["Problems"].raise_)
        panels.problems.counted.connect(self._count_problems)
        bench.session.replaced.connect(self._choose_middle)
        for signal in (bench.session.replaced, bench.session.grew):
            signal.connect(self._suit_the_run)

    def reset(self) -> None:
        window, docks = self._bench.window, self.docks
        for area, names in (
            (_Area.LeftDockWidgetArea, ("Sessions", "Tuning", "Breakpoints")),
            (_Area.RightDockWidgetArea, ("Inspector", "Problems", "Events")),
            (_Area.BottomDockWidgetArea, ("Timeline",)),
        ):
            for name in names:
                docks[name].setFloating(False)
                window.addDockWidget(area, docks[name])
                docks[name].show()
        for front, behind in (("Tuning", "Breakpoints"), ("Problems", "Events")):
            window.tabifyDockWidget(docks[front], docks[behind])
            docks[front].raise_()
        width, height = window.width(), window.height()
        left, right = max(200, width // 7), max(400, width // 4)
        window.resizeDocks([docks["Sessions"], docks["Inspector"]], [left, right], _ACROSS)
        body = height - 240
        heights = {"Sessions": body - 310, "Tuning": 310, "Timeline": 140}
        heights |= {"Inspector": body * 2 // 3, "Problems": body // 3}
        window.resizeDocks([docks[name] for name in heights], list(heights.values()), _DOWN)
        phone = round((body - 50) * 0.45) + 12
        self._centre.setSizes([phone, width - left - right - phone])
        self._plots.setSizes([body * 2 // 3, body // 3])

    def remember(self) -> None:
        window = self._bench.window
        self._bring_back_tuning()
        self._preferences.keep(
            geometry=window.saveGeometry(),
            docks=window.saveState(),
            centre=self._centre.saveState(),
            plots=self._plots.saveState(),
        )

    def show_output(self) -> None:
        self._below.setCurrentWidget(self._panels.output)

    def _offer_output(self) -> None:
        position, attached = self._below.indexOf(self._panels.output), self._bench.runner.attachment
        if attached and position < 0:
            self._below.insertTab(1, self._panels.output, "Output")
        elif not attached and position >= 0:
            self._below.removeTab(position)

    def _dock(self, name: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(name, self._bench.window)
        dock.setObjectName(name)
        dock.setWidget(content)
        self._bench.commands.panels_menu.addAction(dock.toggleViewAction())
        return dock

    def _show_titles(self, shown: bool) -> None:
        """Titles are the handles that docks are moved by, and otherwise only take room."""
        for dock in self.docks.values():
            if blank := dock.titleBarWidget():
                blank.deleteLater()
            dock.setTitleBarWidget(None if shown else QWidget())  # type: ignore[arg-type]

    def _search(self) -> None:
        events, above = self.docks["Events"], self.docks["Inspector"]
        events.show()
        events.raise_()
        half = (events.height() + above.height()) // 2
        if events.height() < half * 0.8:
            self._bench.window.resizeDocks([above, events], [half, half], _DOWN)
        self._panels.events.query.setFocus()
        self._panels.events.query.selectAll()

    def _count_problems(self, count: int) -> None:
        self.docks["Problems"].setWindowTitle(f"Problems ({count})" if count else "Problems")

    def _choose_middle(self) -> None:
        self._middle.setCurrentIndex(self._bench.session.path is not None)

    def _suit_the_run(self) -> None:
        """Plots and sliders say nothing about a run that does not probe."""
        probing = not self._bench.session.state.started or _probes(self._bench.session)
        if probing == self._probing:
            return
        self._probing, distances = probing, self._panels.distances
        if probing:
            self._below.setCurrentIndex(self._below.addTab(distances, "Distances"))
        else:
            self._below.removeTab(self._below.indexOf(distances))
        tuning = self.docks["Tuning"]
        if not probing:
            self._tuning_put_away = not tuning.isHidden()
            tuning.hide()
        else:
            self._bring_back_tuning()

    def _bring_back_tuning(self) -> None:
        if self._tuning_put_away:
            self._tuning_put_away = False
            self.docks["Tuning"].show()
            self.docks["Tuning"].raise_()


def _probes(session: SessionModel) -> bool:
    """Whether it has probed, or still may."""
    state = session.state
    name = session.settings.get("agent")
    explores = any(agent.explore for known, agent in AGENTS.items() if known == name)
    if state.driver == "command":
        explores = "probe" not in state.unavailable
    return bool(state.crawl or any(state.probes()) or (session.live and explores))
