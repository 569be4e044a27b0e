"""Why a run failed and where, from its record and from the runs of its task that passed."""
