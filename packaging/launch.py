"""Where both frozen programs start. The name it was called by says which one this is."""

import os
import sys
from importlib import import_module
from multiprocessing import freeze_support
from pathlib import Path

from ppr.process import FLAGS, PROGRAMS

if __name__ == "__main__":
    freeze_support()
    # A browser or file manager that the app starts must not pick up the bundled libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so a copy of this program that we start finds them again
    if sys.argv[1:4] in [[*FLAGS, program] for program in PROGRAMS]:
        sys.argv = sys.argv[3:]
        sys.exit(import_module(sys.argv[0]).main())
    if Path(sys.argv[0]).stem.lower() == "ppr":
        from ppr.cli import main
    else:
        from ppr_gui.app import main
    sys.exit(main())
