"""Where both frozen programs start. The name it was called by says which one this is."""

import os
import sys
from multiprocessing import freeze_support
from pathlib import Path

if __name__ == "__main__":
    freeze_support()
    # A browser or file manager that the app starts must not pick up the bundled libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
    if Path(sys.argv[0]).stem.lower() == "ppr":
        from ppr.cli import main
    else:
        from ppr_gui.app import main
    sys.exit(main())
