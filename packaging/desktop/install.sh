#!/usr/bin/env sh
# Adds PPR Workbench to your applications menu and opens .ppr files with it. `install.sh --remove` undoes that.
# The app stays in this folder; run this again if you move it.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/ppr-workbench.desktop
icon=$data/icons/hicolor/256x256/apps/ppr-workbench.png
type=$data/mime/packages/ppr-workbench.xml

rm -f "$entry" "$icon" "$type"
if [ "${1:-}" = --remove ]; then
    echo "Removed PPR Workbench from the applications menu."
else
    mkdir -p "$(dirname "$entry")" "$(dirname "$icon")" "$(dirname "$type")"
    cat "$here/ppr-workbench.png" >"$icon"
    cat "$here/ppr-workbench.xml" >"$type"
    # The desktop entry format escapes a quoted argument once for the quotes, then its backslashes again.
    program=$(printf '%s' "$here/ppr-gui" | sed 's/[\\"`$]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    {
        grep -v '^Exec=' "$here/ppr-workbench.desktop"
        printf 'Exec="%s" %%f\n' "$program"
    } >"$entry"
    echo "Added PPR Workbench to the applications menu."
fi
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
