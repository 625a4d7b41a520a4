#!/bin/sh
# Installs Heedful for this user, on Linux or macOS. It needs no Python and no administrator: uv brings its own Python.
#   sh install.sh [WHEEL, FOLDER or git+URL]     (default: the folder that this script is in)
set -eu
folder=$(cd "$(dirname "$0")" && pwd)
source=${1:-$folder}
if [ -e "$source" ]; then source=$(cd "$(dirname "$source")" && pwd)/$(basename "$source"); fi
uv=$(command -v uv || echo "${XDG_BIN_HOME:-$HOME/.local/bin}/uv")
if [ ! -x "$uv" ]; then
    echo "Installing uv, from astral.sh..."
    installer=$(curl --proto '=https' --fail --location --silent --show-error https://astral.sh/uv/install.sh)
    UV_INSTALL_DIR=$(dirname "$uv") sh -c "$installer"
fi
# ONNX Runtime has no wheel for the newest Python, and a system's own Python can vanish in an upgrade.
if [ -z "${UV_PYTHON:-}" ]; then set -- --managed-python --python 3.13; else set --; fi
# From their folder, since uv splits these two paths at spaces.
(cd "$folder/requirements" && "$uv" tool install --force --reinstall-package heedful "$@" \
    --constraints host.txt --overrides left-out.txt "$source")
"$uv" tool update-shell || true
heedful="$("$uv" tool dir --bin)/heedful"
"$heedful" install
"$heedful" doctor
