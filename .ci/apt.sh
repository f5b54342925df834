# shellcheck shell=bash
# Sourced by quickstart and .ci/run.

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

apt_has_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs those of the named Debian or Ubuntu packages that are missing.
apt_install() {
  local package missing=()
  for package; do
    apt_has_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Copies the CMake package of libkokkos-dev to the absolute path $1, and mends it. Debian's 5.2.2-2
# names two static libraries that it leaves out, so CMake refuses it. They hold no code.
copy_kokkos_package() {
  local config library
  config=$(dpkg -L libkokkos-dev | grep '/KokkosConfig.cmake$')
  mkdir -p "$1"
  cp "${config%/*}"/*.cmake "$1"
  sed -i 's|[$]{_IMPORT_PREFIX}/|/usr/|g' "$1"/KokkosTargets*.cmake
  for library in libkokkosalgorithms.a libkokkossimd.a; do
    [[ -f $1/$library ]] || ar rc "$1/$library"
    sed -i "s|/usr/[^\"]*/$library|\${CMAKE_CURRENT_LIST_DIR}/$library|" "$1"/KokkosTargets-*.cmake
  done
}
