"""Work that is kept off the window's thread: the phone, the models and slow jobs."""
