# shellcheck shell=bash disable=SC2154 # scripts/provide.sh sets `tools`.
# Selects GCC, CMake and Node.js. A missing or older version is replaced with conda-forge's, under .tools/.

# Returns whether the first version number that COMMAND prints is at least MINIMUM. If not, it prints the reason.
check_version() { # NAME MINIMUM COMMAND...
  local name=$1 minimum=$2 version
  version=$("${@:3}" 2>/dev/null | grep -oE '[0-9]+(\.[0-9]+)*' | sed -n 1p) || true
  if [[ -z $version ]]; then
    echo "./dev: $name $minimum or later is required, but $3 was not found" >&2
  elif ! printf '%s\n' "$minimum" "$version" | sort --check=quiet --version-sort; then
    echo "./dev: $name $minimum or later is required, but $3 is version $version" >&2
  else
    return 0
  fi
  return 1
}

# Puts only PROGRAMS on PATH, because the rest of a conda environment would hide the system's programs.
provide_conda_programs() { # PACKAGE PROGRAMS...
  local environment=${1%%=*} program
  FLEETC_REQUIRE_TOOLS=1 provide_conda "$environment" "$1"
  mkdir -p "$tools/$environment/selected"
  for program in "${@:2}"; do ln -sf "../bin/$program" "$tools/$environment/selected/$program"; done
  export PATH=$tools/$environment/selected:$PATH
}

provide_compiler() {
  export CXX=${CXX:-g++}
  check_version GCC 16 "$CXX" -dumpfullversion && return
  FLEETC_REQUIRE_TOOLS=1 provide_conda gxx gxx=16
  # conda-forge's GCC has its own system root, without the distribution's libraries.
  local multiarch wrapper=$tools/gxx/g++
  multiarch=$(uname -m)-linux-gnu
  [[ -x $wrapper ]] || printf '#!/bin/bash\nexec %q --sysroot=/ -idirafter %q -B%q -L%q "$@"\n' "$tools/gxx/bin/g++" \
    "/usr/include/$multiarch" "/usr/lib/$multiarch" "/usr/lib/$multiarch" >"$wrapper"
  chmod +x "$wrapper"
  CXX=$wrapper
}

provide_cmake() {
  check_version CMake 4.4 cmake --version || provide_conda_programs cmake=4.4 cmake cpack ctest
}

provide_node() {
  check_version Node.js 26 node --version || provide_conda_programs nodejs=26 node npm
}
