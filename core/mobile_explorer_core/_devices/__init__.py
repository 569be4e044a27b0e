"""Phones, real and otherwise, behind one interface."""
