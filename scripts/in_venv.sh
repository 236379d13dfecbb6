#!/usr/bin/env bash
# Usage: in_venv.sh FOLDER EXTRAS COMMAND [ARGUMENT...]
# Makes a virtual environment in the project's FOLDER, installs the project with EXTRAS unless that
# has been done since pyproject.toml last changed, and runs one of its commands.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv="$root/$1" extras=$2 command=$3
shift 3

if ! cmp -s "$root/pyproject.toml" "$venv/installed-$extras"; then
  python=${PYTHON:-python3}
  "$python" -c 'import sys; sys.exit("Soccero Gym needs Python 3.11 or later; set PYTHON" if sys.version_info < (3, 11) else 0)'
  echo "Installing Soccero Gym with [$extras] in $venv. This happens once." >&2
  [ -x "$venv/bin/pip" ] || "$python" -m venv "$venv"
  # The torch that the figures in the manual were measured with. One that is already there is kept.
  [ "$extras" = play ] || "$venv/bin/python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))' ||
    "$venv/bin/pip" install --quiet torch==2.13.0 >&2
  "$venv/bin/pip" install --quiet --editable "$root[$extras]" >&2
  cp "$root/pyproject.toml" "$venv/installed-$extras"
fi
exec "$venv/bin/$command" "$@"
