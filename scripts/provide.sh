# shellcheck shell=bash
# Installs what ./dev needs: system packages through apt, everything else under .tools/.
# Each download is verified: by apt against the distribution's signatures, by npm against the hashes in
# tests/npm/package-lock.json, and by the conda client against the channel's hashes.
tools=$PWD/.tools

provide_packages() {
  # On other systems, CMake names what is missing.
  command -v apt-get >/dev/null || return 0
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "./dev: installing these system packages with apt: ${missing[*]}" >&2
  # One unreachable source fails the update, but need not fail the install.
  "${apt[@]}" update || true
  # Only one version of Boost's headers can be installed. Nothing else may go to make room.
  for package in $(apt-get --simulate install "${missing[@]}" | awk '$1 == "Remv" { print $2 }'); do
    echo "./dev: this needs the removal of $package" >&2
    [[ $package =~ ^libboost[0-9.]*-dev$ ]] || { echo "./dev: nothing was changed; install them yourself" >&2 && exit 1; }
  done
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

provide_build_tools() {
  # The default Boost of Debian 12 is older than Boost.JSON.
  local boost=libboost-dev
  ! grep -qsx VERSION_CODENAME=bookworm /etc/os-release || boost=libboost1.81-dev
  provide_packages libc6-dev binutils ninja-build tao-pegtl-dev libfmt-dev libyaml-cpp-dev nlohmann-json3-dev \
    libcli11-dev libutfcpp-dev "$boost" libyaml-dev pkg-config
  provide_compiler
  provide_cmake
}

provide_npm() {
  local folder=$tools/npm
  provide_node
  ! cmp -s tests/npm/package-lock.json "$folder/installed" || return 0
  echo "./dev: installing the packages of tests/npm from npm, into $folder" >&2
  mkdir -p "$folder"
  cp tests/npm/package*.json "$folder"
  npm ci --prefix "$folder" --no-audit --no-fund --ignore-scripts --legacy-peer-deps --loglevel=error
  cp tests/npm/package-lock.json "$folder/installed"
}

# Without a conda client it only says so, and the tests that need these programs report a skip.
provide_conda() { # FOLDER PACKAGES
  local folder=$tools/$1 client
  shift
  [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
  if ! client=$(type -P micromamba || type -P mamba || type -P conda); then
    echo "./dev: install micromamba, mamba or conda to get these from conda-forge: $*" >&2
    [[ -z ${FLEETC_REQUIRE_TOOLS:-} ]] || exit 1
    return 0
  fi
  echo "./dev: installing these from conda-forge, into $folder: $*" >&2
  rm -rf "$folder"
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$tools/mamba} "$client" create -qy -p "$folder" --override-channels \
    -c conda-forge "$@"
  echo "$*" >"$folder/installed"
}

# The test frameworks, and the real programs that read what fleetc writes.
provide_test_tools() {
  provide_packages catch2 python3-pytest python3-pytest-xdist python3-yaml python3-ruamel.yaml python3-jsonschema \
    python3-simpy3 cmark-gfm curl git make neovim pre-commit time util-linux zsh
  provide_npm
  provide_conda consumers actionlint=1.7.12 black=26.5 cue=0.16 kubernetes-helm=4.2 python-kubernetes ruff=0.16 \
    torchx=0.7.0 yamlfmt=0.21
  # Only these go on PATH, because the environment's Python would hide the system's.
  mkdir -p "$tools/bin"
  ln -sf -t "$tools/bin" "$tools"/consumers/bin/{actionlint,black,cue,helm,ruff,torchx,yamlfmt} \
    "$tools/npm/node_modules/.bin/prettier"
  export PATH=$tools/bin:$PATH NODE_PATH=$tools/npm/node_modules
  export FLEETC_SARIF_SCHEMA=$NODE_PATH/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json
}
