"""Where an experiment starts from other values than a single run."""

#: About what a local VLM takes. An experiment is on the virtual clock, so nobody waits for it.
THINK_TIME = 30
