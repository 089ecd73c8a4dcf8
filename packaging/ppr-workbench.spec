"""The bundle, for Linux, Windows and macOS. build.py makes the icons and then runs this."""

import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)

from contents import EXCLUDED, PACKAGES, ROOT, UNUSED_MODULES, data_files, hidden_imports, trim
from licences import write_licences
from PyInstaller.utils.hooks import copy_metadata

from ppr import __version__
from ppr.workflows.report import LIBRARIES

build = ROOT / "build"
icon = {"win32": str(build / "ppr-workbench.ico"), "darwin": str(build / "ppr-workbench.icns")}.get(sys.platform)

found = Analysis(
    [str(Path(SPECPATH, "launch.py"))],
    pathex=[str(base) for base in PACKAGES.values()],
    hiddenimports=hidden_imports(),
    # Metadata holds our entry points, and the versions that a report states.
    datas=data_files() + [files for name in ("ppr-workbench", *LIBRARIES) for files in copy_metadata(name)],
    excludes=EXCLUDED,
    # numba caches only kernels that have a source file, and the built-in plugins are found by theirs.
    module_collection_mode={"ppr": "pyz+py", "ppr_plugins": "pyz+py"},
)
binaries, data = trim(found.binaries, found.datas)
write_licences([source for _, source, _ in [*found.pure, *found.scripts, *binaries]], build / "licences")

# These start-up hooks would load Qt for the command line too. On Linux, Qt finds its plugins without them.
needless = ("pyi_rth_pyside6", "pyi_rth_pyqtgraph_multiprocess") if sys.platform == "linux" else ()
scripts = [script for script in found.scripts if script[0] not in needless]

modules = PYZ([module for module in found.pure if not UNUSED_MODULES.match(module[0])])
utf8 = [("X utf8", None, "OPTION")]
settings = {"icon": icon, "exclude_binaries": True}
programs = [EXE(modules, scripts, utf8, name="ppr-gui", console=False, **settings)]
if sys.platform != "linux":  # there build.py makes ppr a link, which saves a second copy of every module
    programs.append(EXE(modules, scripts, utf8, name="ppr", console=True, **settings))
folder = COLLECT(*programs, binaries, data, name="ppr-workbench")

if sys.platform == "darwin":
    project = "org.ppr-workbench.project"
    BUNDLE(
        folder,
        name="PPR Workbench.app",
        icon=icon,
        bundle_identifier="org.ppr-workbench",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "ppr-gui",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "PPR Workbench project", "CFBundleTypeRole": "Editor", "LSItemContentTypes": [project]}
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["ppr"]},
                }
            ],
        },
    )
