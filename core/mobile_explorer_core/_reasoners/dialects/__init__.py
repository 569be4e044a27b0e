"""One module for each prompt format. A `Dialect` defined here is found by itself."""
