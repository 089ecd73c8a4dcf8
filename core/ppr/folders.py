"""The per-user folders. `PPR_HOME` moves all of them under one folder."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import PlatformDirs


def user_folder(kind: Literal["plugins", "config", "cache", "logs", "recovery"]) -> Path:
    """Where files of this kind belong. The folder may not exist yet."""
    if home := os.environ.get("PPR_HOME"):
        return Path(home) / kind
    dirs = PlatformDirs("ppr-workbench", appauthor=False)
    own = {"config": dirs.user_config_path, "cache": dirs.user_cache_path, "logs": dirs.user_log_path}
    return own.get(kind, dirs.user_data_path / kind)
