"""The menu commands, and the bundle of models that panels, dialogs and controllers share."""
