"""UI-TARS 1.0 and Doubao: the calls of version 1.5, on a scale of 0 to 1000."""

from mobile_explorer_core._reasoners.dialects.ui_tars import THOUSANDTHS_MODELS, UiTars


class UiTars10(UiTars):
    name = "ui-tars-1.0"
    models = THOUSANDTHS_MODELS
    scale = 1000
    instructions = (
        f"{UiTars.instructions}\n"
        "Points run from (0,0) at the top left to (1000,1000) at the bottom right."
    )
