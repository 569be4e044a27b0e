"""MobileGym's own tasks, checkers and true state, from a checkout that the user names."""
