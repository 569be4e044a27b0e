import sys

from mobile_explorer_app import main

if __name__ == "__main__":
    sys.exit(main())
