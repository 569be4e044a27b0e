"""Edits the rules on which controls may be probed."""

from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableWidget, QWidget

from mobile_explorer_app._window.widgets.basic import button, column, label, named, row
from mobile_explorer_core._settings.settings import Rule, Settings

_PATTERNS = {"app": "App package", "id": "Resource id", "label": "Label"}


class RulesEditor(QWidget):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._rows: list[tuple[QComboBox, dict[str, QLineEdit]]] = []
        self._table = named(QTableWidget(0, 1 + len(_PATTERNS)), "Rules")
        self._table.setHorizontalHeaderLabels(["Probing", *_PATTERNS.values()])
        self._table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._table.verticalHeader().hide()
        for kind in ("deny", "allow"):
            for rule in getattr(settings, kind):
                self._add(kind, rule)
        about = label(
            "A rule denies or allows probing the controls that match all of its patterns. "
            "* stands for any text.",
            "muted",
            wrap=True,
        )
        add = button("Add a rule", lambda: self._add("deny", Rule()))
        buttons = row(add, button("Remove the rule", self._remove), None)
        self.setLayout(column(about, self._table, buttons, margin=10))

    def values(self) -> dict[str, list[dict[str, str]]]:
        """Leaves out rules with no pattern."""
        rules: dict[str, list[dict[str, str]]] = {"deny": [], "allow": []}
        for kind, lines in self._rows:
            patterns = {name: line.text().strip() for name, line in lines.items()}
            if any(patterns.values()):
                rules[kind.currentText()].append(patterns)
        return rules

    def _add(self, kind: str, rule: Rule) -> None:
        choice = named(QComboBox(), "Deny or allow")
        choice.addItems(["deny", "allow"])
        choice.setCurrentText(kind)
        lines = {
            name: named(QLineEdit(getattr(rule, name), placeholderText="any"), title)
            for name, title in _PATTERNS.items()
        }
        self._table.insertRow(len(self._rows))
        for position, widget in enumerate([choice, *lines.values()]):
            self._table.setCellWidget(len(self._rows), position, widget)
        self._table.setCurrentCell(len(self._rows), len(lines))
        self._rows.append((choice, lines))

    def _remove(self) -> None:
        if (position := self._table.currentRow()) >= 0:
            self._table.removeRow(position)
            del self._rows[position]
