#!/bin/sh
# Usage: install.sh CACHE EDITOR...
# Installs each editor under CACHE/EDITOR, once. Needs micromamba; vscode also needs npm, and apt for Chromium.
set -eu
cache=$1
shift

from_conda() {
  micromamba create --yes --quiet --root-prefix "$cache/mamba" --prefix "$cache/$editor" \
    --override-channels --channel conda-forge "$@"
}

for editor; do
  [ -e "$cache/$editor/.ready" ] && continue
  case $editor in
    neovim) from_conda 'nvim>=0.11' ;;
    emacs) from_conda 'emacs>=29' ;;
    vscode)
      from_conda code-server
      npm install --silent --no-package-lock --prefix "$cache/vscode/driver" playwright-core@1
      if ! command -v chromium >/dev/null || ! command -v ip >/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium iproute2 fonts-dejavu-core
      fi
      ;;
    *)
      echo "Unknown editor '$editor'. Choose from: neovim emacs vscode" >&2
      exit 2
      ;;
  esac
  touch "$cache/$editor/.ready"
done
