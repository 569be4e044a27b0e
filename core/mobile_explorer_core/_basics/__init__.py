"""What every layer needs: errors, time, files, keys, child processes and stop signals."""
