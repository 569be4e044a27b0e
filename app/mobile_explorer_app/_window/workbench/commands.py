"""Every command, with its shortcut, and the menus that hold them."""

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from mobile_explorer_app._window.widgets.basic import tip
from mobile_explorer_app._window.widgets.icons import icon


def allow(action: QAction, possible: bool, why_not: str | None = None) -> None:
    """Enable it if `possible`, unless there is a reason why not, which its tooltip then gives."""
    action.setEnabled(possible and not why_not)
    action.setToolTip(tip(why_not) if why_not else action.property("about"))


class Commands:
    """Only creates the actions. Controllers and panels connect and enable them."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.with_ctrl: list[QAction] = []
        self._add_file_menu()
        self._add_run_menu()
        self._add_intervene_menu()
        self._add_replay_menu()
        self._add_view_menu()
        self._add_review_menu()
        self._begin("&Tools")
        self.ask_again = self._add(
            "&Ask again…", "Ctrl+R", "ask", "Put this step to another model, prompt or hints"
        )
        self.fork = self._add("&Fork…", "Ctrl+B", "fork", "Start a new run from this step")
        self.compare = self._add(
            "&Compare…", "Ctrl+D", "compare", "Set this session beside another"
        )
        self._menu.addSeparator()
        self.experiments = self._add("&Experiments…")
        self.app_maps = self._add("App &maps…")
        self.consent = self._add("Consent to &probe…")
        self._begin("&Help")
        self.about = self._add("&About, and the marks")

    def _add_file_menu(self) -> None:
        self._begin("&File")
        self.open = self._add("&Open session…", "Ctrl+O")
        self.close_session = self._add("&Close session", "Ctrl+W")
        self._menu.addSeparator()
        self.import_run = self._add("&Import a folder of runs…", "Ctrl+I")
        self.import_file = self._add("Import &files of runs…")
        self.export = self._add("&Export session…", "Ctrl+E")
        self._menu.addSeparator()
        self.settings = self._add(
            "&Settings…", "Ctrl+,", "settings", "The agent's parts, safety rules and the model"
        )
        self.load_settings = self._add("&Load settings…")
        self.save_settings = self._add("Sa&ve settings…", "Ctrl+S")
        self._menu.addSeparator()
        self.quit = self._add("&Quit", "Ctrl+Q")

    def _add_run_menu(self) -> None:
        self._begin("&Run")
        self.run = self._add("&Run", "F5", "run", "Start the run, or let a paused one go on")
        self.pause = self._add("&Pause", "F6", "pause", "Pause before the next input to the phone")
        self.step = self._add("&Step", "F10", "step", "Go on until the next action is due")
        self.step_probe = self._add(
            "Step pro&be", "F11", "probe", "Go on until the next probe or action is due"
        )
        self.step_operation = self._add(
            "Step &operation", "Shift+F11", "operation", "Send one input to the phone, and pause"
        )
        self.run_to = self._add("Run &to step…", "Ctrl+F10")
        self._menu.addSeparator()
        self.stop = self._add(
            "Sto&p", "Shift+F5", "stop", "Cancel the model, roll the phone back, and end the run"
        )
        self.abort = self._add(
            "&Abort", "Ctrl+Shift+F5", "abort", "End the run at once, leaving the phone where it is"
        )
        self._menu.addSeparator()
        self.toggle_breakpoint = self._add("Toggle breakpoint at this step", "F9")
        self._menu.addSeparator()
        self.attach = self._add(
            "Atta&ch an agent…", "Ctrl+Shift+A", about="Debug an agent of your own, by its command"
        )
        self.detach = self._add("&Detach", about="Go back to the workbench's own agent")

    def _add_intervene_menu(self) -> None:
        self._begin("&Intervene")
        self.change_action = self._add("&Change action…", about="Do something else instead")
        self.pick_target = self._add(
            "Pick &target", about="Click on the mirror to aim the action there", checkable=True
        )
        self.skip_action = self._add("&Skip action", about="Drop it; the model looks afresh")
        self.edit_hints = self._add("Edit &hints…", about="Ask the model again with your hints")
        self.edit_prompt = self._add(
            "Edit pro&mpt…", about="Ask an attached agent's model again, in other words"
        )
        self.edit_reply = self._add("Edit &reply…", about="Give an attached agent another reply")
        self.probe_element = self._add(
            "&Probe element", about="At a pause: tap the selected element, look, and roll back"
        )
        self._menu.addSeparator()
        self.take_over = self._add(
            "Take &over",
            "Ctrl+T",
            about="Send your taps, drags and keys on the mirror to the phone",
            checkable=True,
        )

    def _add_replay_menu(self) -> None:
        self._begin("Re&play")
        self.play = self._add("&Play", "Ctrl+Space", "play", checkable=True)
        self.previous_event = self._add("Previous event", "Alt+Left", "previous")
        self.next_event = self._add("Next event", "Alt+Right", "next")
        self.previous_step = self._add("Previous step", "Alt+Up", "previous_step")
        self.next_step = self._add("Next step", "Alt+Down", "next_step")
        self.newest = self._add("Newest event", "Alt+End", "end")
        self._menu.addSeparator()
        self.next_rollback = self._add("Next &rollback", "F7")
        self.previous_rollback = self._add("Previous rollback", "Shift+F7")
        self.next_problem = self._add("Next pro&blem", "F8")
        self.previous_problem = self._add("Previous problem", "Shift+F8")
        self._menu.addSeparator()
        self.search = self._add("&Search the session", "Ctrl+F")

    def _add_review_menu(self) -> None:
        self._begin("Revi&ew")
        self.runs = self._add(
            "&Table of runs", "Ctrl+L", "table", "Sort, group, search and recheck many runs"
        )
        self._menu.addSeparator()
        self.first_wrong = self._add("Go to the &first wrong step", "Ctrl+F8")
        self.judge = self._add("&Verdict…", "Ctrl+J", "verdict", "Say whether the run passed")
        self.cause = self._add("&Cause…", "Ctrl+K", about="Say why the run failed")
        self.explain = self._add(
            "E&xplain…", about="Have your model read the run, and name a cause"
        )
        self.mark = self._add(
            "&Mark the right action…", "Ctrl+M", "follow", "Say what should be done in this step"
        )
        self.recheck = self._add("&Recheck this run…")
        self.make_task = self._add("Make a tas&k from this run…")

    def _add_view_menu(self) -> None:
        self._begin("&View")
        self.themes = QActionGroup(self._window)
        for name in ("system", "light", "dark"):
            choice = self._add(f"&{name.title()} theme", checkable=True)
            choice.setData(name)
            self.themes.addAction(choice)
        self._menu.addSeparator()
        self.boxes = self._add("Element &boxes", icon_name="boxes", checkable=True)
        self.follow = self._add(
            "&Follow the playhead in the tree", icon_name="follow", checkable=True
        )
        self.collapse = self._add("&Collapse all probes", icon_name="collapse", checkable=True)
        self.fit_tree = self._add("Fit the &tree", icon_name="fit")
        self.fit_timeline = self._add("Fit the ti&meline", icon_name="fit")
        self.read = self._add(
            "Prompt and reply at full &width",
            "F4",
            "widen",
            "Read the prompt and reply at full width",
        )
        self.boxes.setChecked(True)
        self.follow.setChecked(True)
        self._menu.addSeparator()
        self.panels_menu = self._menu.addMenu("&Panels")
        self.rearrange = self._add("Rearran&ge the panels", checkable=True)
        self.reset_layout = self._add("&Reset the layout")

    def _begin(self, title: str) -> QMenu:
        self._menu = QMenu(title, self._window, toolTipsVisible=True)
        self._window.menuBar().addMenu(self._menu)
        return self._menu

    def _add(
        self,
        text: str,
        keys: str = "",
        icon_name: str = "",
        about: str = "",
        checkable: bool = False,
    ) -> QAction:
        action = QAction(text, self._window, checkable=checkable)
        action.setShortcut(QKeySequence(keys))
        action.setIconText(text.replace("&", ""))
        native = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tip((about or action.iconText()) + (f" ({native})" if keys else "")))
        action.setProperty("about", action.toolTip())
        if icon_name:
            action.setIcon(icon(icon_name))
            action.setIconVisibleInMenu(not checkable)
        if keys.startswith("Ctrl+"):
            self.with_ctrl.append(action)
        self._menu.addAction(action)
        return action
