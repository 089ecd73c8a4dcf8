"""Opens the PPR Workbench window."""

import sys

from ppr_gui.app import main

if __name__ == "__main__":
    sys.exit(main())
