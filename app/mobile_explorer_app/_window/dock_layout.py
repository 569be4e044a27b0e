"""Where the panels stand in the window, which depends on what the run has to show."""

from PySide6.QtCore import QEvent, QMargins, QObject, QRect, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QStackedWidget, QTabBar, QTabWidget, QToolBar, QWidget

from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.preferences import Preferences
from mobile_explorer_app._window.presenters.run_shape import RunShape, shape_of
from mobile_explorer_app._window.widgets.basic import column, holding, splitter
from mobile_explorer_app._window.workbench.parts import Workbench

_Area = Qt.DockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
#: Room for the title bar and the borders, whose size is known only once the window is shown.
_FRAME = QMargins(8, 48, 8, 12)
#: Raised when the docks change, so that an arrangement of the old ones is not restored.
_ARRANGEMENT = 2
_ANY_HEIGHT = 2**24 - 1
_PHONE_SHAPE, _MIRROR_BARS = 0.45, 54


class DockLayout(QObject):
    def __init__(self, bench: Workbench, panels: Panels, preferences: Preferences) -> None:
        super().__init__(bench.window)
        self._bench, self._panels, self._preferences = bench, panels, preferences
        self._shape, self._mirror_set_by_hand = RunShape(), False
        self._put_away: set[str] = set()
        """Docks that the run has no use for, unlike those that the person closed."""
        window, commands = bench.window, bench.commands
        status = QToolBar("Status", movable=False)
        status.setObjectName("Status")
        status.addWidget(panels.status)
        for bar in (panels.run_bar, status):
            bar.toggleViewAction().setVisible(False)
            window.addToolBar(bar)
            window.addToolBarBreak()
        self._fill_centre()
        self._fill_docks()
        if not window.restoreGeometry(preferences.layout("geometry")):
            room = window.screen().availableGeometry().marginsRemoved(_FRAME)
            window.setGeometry(QRect(room.topLeft(), room.size().boundedTo(QSize(1600, 960))))
        self.reset()
        window.restoreState(preferences.layout("docks"), _ARRANGEMENT)
        self._plots.restoreState(preferences.layout("plots"))
        self._offer_output()

        commands.reset_layout.triggered.connect(self.reset)
        commands.rearrange.toggled.connect(self._show_titles)
        commands.search.triggered.connect(self._search)
        for jump in (commands.next_problem, commands.previous_problem):
            jump.triggered.connect(self.docks["Problems"].raise_)
        window.tabifiedDockWidgetActivated.connect(self._make_readable)
        panels.problems.counted.connect(self._count_problems)
        bench.runner.changed.connect(self._offer_output)
        bench.session.replaced.connect(self._suit_the_run)
        bench.session.ended.connect(self._drop_empty_plots)
        bench.session.faulted.connect(self._show_step)

    def reset(self) -> None:
        window, docks = self._bench.window, self.docks
        for area, names in (
            (_Area.LeftDockWidgetArea, ("Sessions", "Breakpoints", "Tuning")),
            (
                _Area.RightDockWidgetArea,
                ("Inspector", "Problems", "Transcript", "Events", "Output"),
            ),
            (_Area.BottomDockWidgetArea, ("Timeline",)),
        ):
            for name in names:
                docks[name].setFloating(False)
                window.addDockWidget(area, docks[name])
                docks[name].setVisible(name not in self._put_away)
        for front, *behind in (
            ("Sessions", "Breakpoints"),
            ("Problems", "Transcript", "Events", "Output"),
        ):
            for name in behind:
                window.tabifyDockWidget(docks[front], docks[name])
            docks[front].raise_()
        width, body = window.width(), window.height() - 240
        sides = [max(200, width // 7), max(400, width // 4)]
        window.resizeDocks([docks["Sessions"], docks["Inspector"]], sides, _ACROSS)
        heights = {"Sessions": body - 240, "Tuning": 240, "Timeline": 140}
        heights |= {"Inspector": body * 5 // 8, "Problems": body * 3 // 8}
        window.resizeDocks([docks[name] for name in heights], list(heights.values()), _DOWN)
        self._plots.setSizes([body * 3 // 4, body // 4])
        self._mirror_set_by_hand = False
        self._drop_stale_tabs()
        self._fit_mirror()

    def remember(self) -> None:
        window = self._bench.window
        for name in list(self._put_away):
            self._offer(name, True)
        self._preferences.keep(
            geometry=window.saveGeometry(),
            docks=window.saveState(_ARRANGEMENT),
            plots=self._plots.saveState(),
        )

    def show_output(self) -> None:
        self._bring_forward("Output")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_mirror()
        return False

    def _fill_centre(self) -> None:
        panels = self._panels
        self._plots = splitter(
            panels.tree, panels.distances, orientation=_DOWN, childrenCollapsible=False
        )
        self._plots.setStretchFactor(0, 1)
        self._reading, self._middle = holding(column()), QStackedWidget()
        for page in (panels.welcome, self._plots, self._reading):
            self._middle.addWidget(page)
        middle = holding(
            column(self._bench.notices, panels.cause, self._middle, spacing=0, shares=(0, 0, 1))
        )
        self._centre = splitter(panels.mirror, middle, childrenCollapsible=False)
        self._centre.setStretchFactor(1, 1)
        self._centre.installEventFilter(self)
        self._centre.splitterMoved.connect(lambda: setattr(self, "_mirror_set_by_hand", True))
        self._bench.window.setCentralWidget(self._centre)

    def _fill_docks(self) -> None:
        panels = self._panels
        self._bench.window.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self._aside = holding(column(panels.transcript))
        contents = {
            "Sessions": panels.library,
            "Breakpoints": panels.breakpoints,
            "Tuning": panels.tuning,
            "Inspector": panels.inspector,
            "Problems": panels.problems,
            "Transcript": self._aside,
            "Events": panels.events,
            "Output": panels.output,
            "Timeline": holding(column(panels.transport, panels.timeline, margin=2, spacing=1)),
        }
        self.docks = {name: self._dock(name, content) for name, content in contents.items()}
        self._show_titles(False)

    def _dock(self, name: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(name, self._bench.window)
        dock.setObjectName(name)
        dock.setWidget(content)
        self._bench.commands.panels_menu.addAction(dock.toggleViewAction())
        return dock

    def _fit_mirror(self) -> None:
        """As wide as a phone of its height, so that the rest goes to the tree."""
        if not self._mirror_set_by_hand:
            phone = round((self._centre.height() - _MIRROR_BARS) * _PHONE_SHAPE) + 12
            phone = min(phone, self._centre.width() * 2 // 5)
            self._centre.setSizes([phone, self._centre.width() - phone])

    def _show_titles(self, shown: bool) -> None:
        """Titles are the handles that docks are moved by, and otherwise only take room."""
        for dock in self.docks.values():
            if blank := dock.titleBarWidget():
                blank.deleteLater()
            dock.setTitleBarWidget(None if shown else QWidget())  # type: ignore[arg-type]

    def _search(self) -> None:
        """A second press goes on from the transcript to all that the events hold."""
        query = self._panels.transcript.query
        if query.visibleRegion().isEmpty() or query.hasFocus():
            query = self._panels.events.query
            self._bring_forward("Events")
        query.setFocus()
        query.selectAll()

    def _show_step(self) -> None:
        self._panels.inspector.setCurrentWidget(self._panels.inspector.step)
        if self._shape.exploring:
            self._bring_forward("Transcript")
        else:
            self.docks["Problems"].raise_()

    def _bring_forward(self, name: str) -> None:
        self.docks[name].show()
        self.docks[name].raise_()
        self._make_readable(self.docks[name])

    def _make_readable(self, dock: QDockWidget) -> None:
        above = self.docks["Inspector"]
        half = (dock.height() + above.height()) // 2
        if dock.objectName() in ("Transcript", "Events") and dock.height() < half * 0.8:
            self._bench.window.resizeDocks([above, dock], [half, half], _DOWN)

    def _count_problems(self, count: int) -> None:
        self.docks["Problems"].setWindowTitle(f"Problems ({count})" if count else "Problems")

    def _offer_output(self) -> None:
        self._offer("Output", self._bench.runner.attachment is not None)

    def _offer(self, name: str, wanted: bool) -> None:
        dock = self.docks[name]
        dock.toggleViewAction().setEnabled(wanted)
        if wanted and name in self._put_away:
            self._put_away.remove(name)
            # A dock that comes back would otherwise cover the one beside it.
            beside = self._bench.window.tabifiedDockWidgets(dock)
            front = [each for each in beside if not each.visibleRegion().isEmpty()]
            dock.show()
            for each in front:
                each.raise_()
        elif not wanted and not dock.isHidden():
            self._put_away.add(name)
            beside = self._bench.window.tabifiedDockWidgets(dock)
            in_front = not dock.visibleRegion().isEmpty()
            dock.hide()
            if in_front and self.docks["Problems"] in beside:
                self.docks["Problems"].raise_()
            self._drop_stale_tabs()

    def _suit_the_run(self) -> None:
        """A run that was watched keeps its places when it ends, so that nothing jumps."""
        session, panels = self._bench.session, self._panels
        was, shape = self._shape, shape_of(session.state, session.live)
        self._shape = shape
        panels.distances.show()
        page = self._plots if shape.exploring else self._reading
        self._middle.setCurrentWidget(page if session.path else panels.welcome)
        if shape == was:
            return
        if home := (self._aside if shape.exploring else self._reading).layout():
            home.addWidget(panels.transcript)
        for name in ("Tuning", "Transcript"):
            self._offer(name, shape.exploring)
        panels.mirror.setVisible(shape.pictures)
        panels.cause.make_roomy(not shape.exploring)
        for each in (panels.inspector, panels.timeline, panels.transport):
            each.suit(shape)
        self._fit_timeline()
        self._fit_mirror()

    def _drop_empty_plots(self) -> None:
        """A run that has failed needs their room for its cause."""
        state = self._bench.session.state
        if not (state.checks or shape_of(state, False).exploring):
            self._panels.distances.hide()

    def _fit_timeline(self) -> None:
        """Without times, only the bar that moves the playhead is left of it."""
        strip, panels, timed = self.docks["Timeline"], self._panels, self._shape.times
        height = panels.transport.sizeHint().height() + 5
        strip.setMaximumHeight(_ANY_HEIGHT if timed else height)
        height += panels.timeline.sizeHint().height() * timed
        self._bench.window.resizeDocks([strip], [height], _DOWN)

    def _drop_stale_tabs(self) -> None:
        """Qt leaves the tab bars of earlier groups in sight. It shows those in use again."""
        window, directly = self._bench.window, Qt.FindChildOption.FindDirectChildrenOnly
        for bar in window.findChildren(QTabBar, options=directly):
            bar.hide()
        if layout := window.layout():
            layout.invalidate()
