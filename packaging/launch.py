"""Where both frozen programs start. The name it was called by says which one this is."""

import os
import sys
from multiprocessing import freeze_support
from pathlib import Path

if __name__ == "__main__":
    freeze_support()
    # A browser or file manager that the app starts must not pick up the bundled libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so a copy of this program that we start finds them again
    if sys.argv[1:4] == ["-P", "-m", "ppr.data.read.readstat"]:
        from ppr.data.read import readstat

        readstat.main(sys.argv[4:])
        sys.exit()
    if Path(sys.argv[0]).stem.lower() == "ppr":
        from ppr.cli import main
    else:
        from ppr_gui.app import main
    sys.exit(main())
