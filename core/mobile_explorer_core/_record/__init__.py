"""What a run stores: events, their details, the journal that writes them and the fold."""
