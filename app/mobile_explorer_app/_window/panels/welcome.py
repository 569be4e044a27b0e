"""What the window shows before there is a run."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from mobile_explorer_app._window.widgets.basic import button, column, holding, label, row
from mobile_explorer_app._window.widgets.icons import icon

EXAMPLES = (
    "Turn on dark theme",
    "Turn off Bluetooth",
    # Back does not reopen a menu, so one of its probes needs Level 2.
    "In Messages, turn on delivery reports",
)


class Welcome(QFrame):
    example_chosen = Signal(str)
    attach_wanted = Signal()
    import_wanted = Signal()

    def __init__(self, with_examples: bool) -> None:
        super().__init__()
        self.setProperty("card", True)
        goals = EXAMPLES if with_examples else ()
        self.examples = [button(goal, partial(self.example_chosen.emit, goal)) for goal in goals]
        for example in self.examples:
            example.setIcon(icon("run"))
            example.setStyleSheet("text-align: left; padding: 8px 12px;")
            example.setCursor(Qt.CursorShape.PointingHandCursor)
        page = holding(
            column(
                label("Watch an agent explore", "title"),
                label(
                    "While its model thinks, the agent probes the screen's controls, rolls each "
                    "probe back, and tells the model what it found. Pause it, step it, change its "
                    "mind, and fork the run.",
                    wrap=True,
                ),
                label(
                    "Try a goal on the virtual phone:" if goals else "Type a goal above.", "muted"
                ),
                *self.examples,
                label(
                    "The built-in navigator is a stand-in, not a VLM, and the virtual phone is "
                    "simulated. Choose your own phone and model above, or drop a session here.",
                    "muted",
                    wrap=True,
                ),
                row(
                    button("Attach your own agent…", self.attach_wanted.emit),
                    button("Import runs…", self.import_wanted.emit),
                ),
                spacing=10,
            )
        )
        page.setMaximumWidth(440)
        centred = row(None, page, None)
        centred.setStretchFactor(page, 100)
        self.setLayout(column(None, centred, None, margin=20))
