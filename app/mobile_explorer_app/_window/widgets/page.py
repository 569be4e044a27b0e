"""A formatted page, built only from escaped text."""

from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from mobile_explorer_app._window.widgets.basic import isolated
from mobile_explorer_app._window.widgets.marks import COLOURS
from mobile_explorer_app._window.widgets.theme import colours, fixed_family


class Page:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.images: list[QImage] = []

    def heading(self, text: str) -> None:
        style = f"color: {colours().muted}; font-weight: 600; font-size: small"
        self._block(text.upper(), f"{style}; margin-top: {12 if self.parts else 0}px")

    def text(self, text: str, strong: bool = False) -> None:
        self._block(text, "font-weight: 600" if strong else "")

    def aside(self, text: str) -> None:
        self._block(text, f"color: {colours().muted}")

    def coloured(self, text: str, colour: str, strong: bool = False) -> None:
        self._block(text, f"color: {colour}" + "; font-weight: 600" * strong)

    def lead(self, lead: str, text: str, colour: str = "") -> None:
        """A few strong words, and then plain ones on the same line."""
        strong = f'<span style="font-weight: 600; color: {colour or colours().text}">'
        self._paragraph(f"{strong}{_words(lead)}</span> {_words(text)}", "")

    def stressed(self, text: str) -> None:
        style = f"font-weight: 600; background-color: {colours().raised}"
        self._paragraph(f'<span style="color: {colours().accent}">{_words(text)}</span>', style)

    def code(self, text: str) -> None:
        self.parts.append(
            f'<table width="100%" cellpadding="6" bgcolor="{colours().window}" '
            f'style="margin-top: 3px"><tr><td style="white-space: pre-wrap; font-size: small; '
            f"font-family: '{fixed_family()}'\">{escape(text)}</td></tr></table>"
        )

    def difference(self, lines: Iterable[str]) -> None:
        """The lines of a unified diff."""
        shades = {"+": COLOURS["level1"], "-": COLOURS["failure"]}
        for line in lines:
            colour = shades.get(line[:1], colours().muted)
            style = f"color: {colour}; font-size: small; font-family: '{fixed_family()}'"
            self._block("⋯" if line.startswith("@@") else line, style)

    def facts(self, rows: Iterable[tuple[str, object]]) -> None:
        """Names and values, leaving out the values that are empty or None."""
        self.table((name, value) for name, value in rows if value is not None and value != "")

    def table(self, rows: Iterable[Sequence[object]]) -> None:
        """Each row begins with its name."""
        cells = "".join(
            f'<tr><td style="color: {colours().muted}; white-space: pre">{escape(str(name))}</td>'
            + "".join(f'<td style="padding-left: 12px">{_words(each)}</td>' for each in values)
            + "</tr>"
            for name, *values in rows
        )
        if cells:
            self.parts.append(f'<table style="margin-top: 3px">{cells}</table>')

    def image(self, image: QImage, width: int) -> None:
        self.parts.append(f'<p><img src="picture:{len(self.images)}" width="{width}"></p>')
        self.images.append(image)

    def _block(self, text: str, style: str) -> None:
        self._paragraph(_words(text), style)

    def _paragraph(self, markup: str, style: str) -> None:
        self.parts.append(
            f'<p style="white-space: pre-wrap; margin: 3px 0 0 0; {style}">{markup}</p>'
        )


def _words(value: object) -> str:
    return escape(isolated(str(value)))


class PageView(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.document().setDocumentMargin(8)
        self._shown = Page()

    def display(self, page: Page) -> None:
        """Leaves the selection and the scroll position alone if nothing has changed."""
        if (page.parts, page.images) == (self._shown.parts, self._shown.images):
            return
        self._shown = page
        position = self.verticalScrollBar().value()
        self.document().clear()
        for index, image in enumerate(page.images):
            kind = QTextDocument.ResourceType.ImageResource
            self.document().addResource(kind, QUrl(f"picture:{index}"), image)
        self.setHtml("".join(page.parts))
        self.verticalScrollBar().setValue(position)
