#!/bin/sh
# Installs Heedful for this user, on Linux or macOS. It needs no Python and no administrator: uv brings its own Python.
#   sh install.sh [WHEEL, FOLDER or git+URL]     (default: the folder that this script is in)
set -eu
source=${1:-$(cd "$(dirname "$0")" && pwd)}
uv=$(command -v uv || echo "${XDG_BIN_HOME:-$HOME/.local/bin}/uv")
if [ ! -x "$uv" ]; then
    echo "Installing uv, from astral.sh..."
    installer=$(curl --proto '=https' --fail --location --silent --show-error https://astral.sh/uv/install.sh)
    UV_INSTALL_DIR=$(dirname "$uv") sh -c "$installer"
fi
"$uv" tool install --force --reinstall-package heedful --python '>=3.11' "$source"
"$uv" tool update-shell || true
heedful="$("$uv" tool dir --bin)/heedful"
"$heedful" install
"$heedful" doctor
