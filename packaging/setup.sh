# Sourced by `start` and `test`. `set_up run` or `set_up test` installs whatever is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

is_present() {
  case $1 in
    *.so*) [ -n "$(find /usr/lib/ /usr/lib64/ /usr/local/lib/ -maxdepth 3 -name "$1" -print -quit 2>/dev/null)" ] ;;
    *) PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null ;;
  esac
}

# Column 3 of system-packages.txt is Debian's, 4 Fedora's and 5 Arch's.
missing_packages() {
  awk -v purpose="$1" -v column="$2" '$1 == "run" || $1 == purpose { print $2, $column }' \
    "$root/packaging/system-packages.txt" |
    while read -r needed package; do is_present "$needed" || echo "$package"; done | sort -u | xargs
}

apt_install() {
  local as_root=() answer=n
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  if [ "$(id -u)" != 0 ] && [ -z "${CI:-}" ]; then
    [ ! -t 0 ] || read -r -p "Sayso needs: $*. Install with sudo apt-get? [y/N] " answer
    if [[ $answer != [yY]* ]]; then
      echo "Not installed. To do it yourself: sudo apt-get install $*" >&2
      return 1
    fi
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "$@" >&2 </dev/null
}

system_packages() {
  # On macOS the wheels carry PortAudio and Qt whole.
  [ "$(uname)" = Linux ] || return 0
  local missing
  missing=$(missing_packages "$1" 3)
  if [ -z "$missing" ]; then
    return 0
  elif command -v apt-get >/dev/null; then
    # shellcheck disable=SC2086
    apt_install $missing
  else
    echo "Sayso needs these system packages, or your distribution's equivalents:" >&2
    echo "  Fedora: sudo dnf install $(missing_packages "$1" 4)" >&2
    echo "  Arch:   sudo pacman -S $(missing_packages "$1" 5)" >&2
    return 1
  fi
}

usable_python() {
  local python
  for python in python3 python3.14 python3.13 python3.12 python3.11; do
    if "$python" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

python_packages() {
  local wanted python project=$root stamp=$venv/installed-for-$1
  wanted="$root $(cat "$root/pyproject.toml" "$root/packaging/constraints.txt" | cksum)"
  if [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
    return
  fi
  if ! usable_python >/dev/null && command -v apt-get >/dev/null; then
    apt_install python3 python3-venv || true
  fi
  if ! python=$(usable_python); then
    echo "Sayso needs Python 3.11 or later with venv. Or see 'uv tool install' in the README." >&2
    return 1
  fi
  echo "Installing Sayso's Python packages into $venv" >&2
  "$python" -m venv "$venv"
  [ "$1" = run ] || project="${root}[test]"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --constraint "$root/packaging/constraints.txt" --editable "$project" >&2
  echo "$wanted" | tee "$venv/installed-for-run" >"$stamp"
}

set_up() {
  # Without its system packages Sayso still transcribes and serves, and says what is missing.
  system_packages "$1" || [ "$1" = run ]
  python_packages "$1"
}
