"""Fonts, icons, task suites and model presets."""

from pathlib import Path

__all__: list[str] = []

ROOT = Path(__file__).parent
