# shellcheck shell=bash
# Sourced by .ci/run: the stages for back ends and processors that Debian 12 on x86-64 lacks.
: "${root:?}" "${venv:?}" "${scratch:?}"

# A Debian sid tree, for Kokkos 5 and HIP. It is kept between runs.
sid=${RESTRIDE_SID:-/var/tmp/sid}
sid_installer="" copy=""

in_sid() { as_root chroot "$sid" env -i PATH=/usr/sbin:/usr/bin "$@"; }

# With any further packages that are named.
install_sid() {
  local packages=(cmake g++ libgmock-dev libkokkos-dev ninja-build "$@")
  # debootstrap removes its own folder once it has finished.
  if [[ ! -x $sid/usr/bin/apt-get || -d $sid/debootstrap ]]; then
    as_root debootstrap --variant=minbase sid "$sid"
  fi
  local installed
  installed=$(in_sid dpkg --get-selections "${packages[@]}" | wc -l)
  if ((installed == ${#packages[@]})) && [[ -z $(in_sid dpkg --audit) ]]; then return; fi
  # A machine that takes its packages from a frozen mirror has settings for that, which sid needs too.
  apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date |
    as_root tee "$sid/etc/apt/apt.conf.d/90as-on-the-host" >/dev/null
  in_sid apt-get update -qq
  in_sid DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o Dpkg::Options::=--force-unsafe-io "${packages[@]}"
}

# Mostly waits for the network and the disk, so the earlier stages run meanwhile.
start_installing_sid() {
  install_sid >"$scratch/sid.log" 2>&1 &
  sid_installer=$!
}

leave_sid() { [[ -z $copy ]] || in_sid rm -rf "$copy"; }

# Waits for the tree, and copies the checkout to the folder $copy inside it.
enter_sid() {
  [[ -z $copy ]] || return 0
  [[ -n $sid_installer ]] || start_installing_sid
  wait "$sid_installer" || { cat "$scratch/sid.log" && false; }
  copy=$(mktemp -d -p "$sid/tmp")
  copy=/tmp/${copy##*/}
  git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$sid$copy"
}

stage_openmp() {
  enter_sid
  in_sid bash -ec "source $copy/.ci/apt.sh; copy_kokkos_package $copy/kokkos"
  in_sid cmake -S "$copy" -B "$copy/build" -G Ninja -DRESTRIDE_BUILD_BENCH=OFF \
    "-DKokkos_DIR=$copy/kokkos" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O1
  in_sid cmake --build "$copy/build" --parallel "$CMAKE_BUILD_PARALLEL_LEVEL"
  in_sid OMP_NUM_THREADS=2 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive \
    ctest --test-dir "$copy/build" --output-on-failure --no-tests=error --timeout 300 \
    --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --label-exclude large --exclude-regex EachHeaderAlone
}

# Copies sid's Kokkos headers to $1, and edits the generated ones into what a build for Serial and
# the back end $2 (Cuda or HIP) has. The other arguments are its KOKKOS_ARCH_ macros.
make_headers() {
  local folder=$1 name=$2 device=${2^^} macro
  shift 2
  cp -r "$sid/usr/include/kokkos" "$folder"
  for macro in ENABLE_SERIAL "ENABLE_$device" "${@/#/ARCH_}"; do
    sed -i "s|^/\* #undef KOKKOS_${macro%% *} \*/|#define KOKKOS_$macro|" "$folder/KokkosCore_config.h"
    grep -qx "#define KOKKOS_$macro" "$folder/KokkosCore_config.h"
  done
  sed -i '/^#define KOKKOS_ENABLE_OPENMP$/d' "$folder/KokkosCore_config.h"
  sed -i -E "s|(.*)OPENMP(.*)|\1SERIAL\2\n\1$device\2|" \
    "$folder"/KokkosCore_Config_{Declare,Fwd}Backend.hpp
  echo "#include <setup/Kokkos_Setup_$name.hpp>" >"$folder/KokkosCore_Config_SetupBackend.hpp"
  echo "#define DESUL_ATOMICS_ENABLE_$device" >>"$folder/desul/atomics/Config.hpp"
}

# Prints the commands that compile the target $2 of the build in $1, with $3 in place of -c.
commands_of() {
  jq -er --arg target "CMakeFiles/$2.dir/" --arg mode " $3 " '
    .[] | select(.command | contains($target))
    | "cd \(.directory | @sh) && \(.command | sub(" -c "; $mode))"' "$1/compile_commands.json"
}

# Runs the lines of standard input side by side.
run_all=(xargs -d '\n' -n 1 -P "$CMAKE_BUILD_PARALLEL_LEVEL" sh -c)

# Kokkos is one that compiles as a CMake language, and restride a subdirectory of the examples, so
# that both are checked too. $1 is nvcc's mode, and the other arguments are GPUs.
compile_for_cuda() {
  need_nvcc
  enter_sid
  local mode=$1 gpu arch build
  for gpu in "${@:2}"; do
    arch=${gpu: -2}
    build=$scratch/sm_$arch
    # shellcheck disable=SC2086
    make_headers "$build-kokkos" Cuda $gpu
    # Debian 12's CMake is one patch release too old for C++20 in CUDA.
    "$venv/bin/cmake" -S examples -B "$build" -G Ninja --log-level=WARNING \
      "-DRESTRIDE_CHECKOUT=$root" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
      "-DKokkos_DIR=$root/.ci/stand-in" "-DSTAND_IN_HEADERS=$build-kokkos" \
      "-DKokkos_DEVICES=SERIAL;CUDA" -DKokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE=ON \
      "-DKokkos_CUDA_ARCHITECTURES=$arch-real" "-DCMAKE_CUDA_FLAGS=-DNDEBUG -Xptxas=-Werror"
    commands_of "$build" restride "$mode" >"$scratch/cuda-commands"
    commands_of "$build" particles "$mode" >>"$scratch/cuda-commands"
    "${run_all[@]}" <"$scratch/cuda-commands"
  done
}

stage_cuda() { compile_for_cuda -c "HOPPER HOPPER90"; }
stage_older_gpus() { compile_for_cuda -cubin TURING75 "AMPERE AMPERE86"; }

# hipcc treats every file as HIP, even those that include no Kokkos, so those are parsed too. It
# can't find itself without /proc, so this calls the clang behind it.
stage_hip() {
  enter_sid
  install_sid hipcc
  local build=$copy/build-hip clang=("$sid"/usr/bin/clang++-*)
  local hip="-x hip --offload-arch=gfx942 --offload-device-only"
  make_headers "$sid$copy/kokkos-hip" HIP AMD_GFX942 'AMD_GPU "gfx942"'
  in_sid cmake -S "$copy" -B "$build" -G Ninja --log-level=WARNING \
    "-DCMAKE_CXX_COMPILER=${clang[-1]#"$sid"}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG" -DRESTRIDE_BUILD_BENCH=OFF \
    "-DKokkos_DIR=$copy/.ci/stand-in" "-DSTAND_IN_HEADERS=$copy/kokkos-hip" \
    "-DKokkos_DEVICES=SERIAL;HIP"
  {
    commands_of "$sid$build" restride "$hip -c"
    commands_of "$sid$build" restride_half_types "$hip -fsyntax-only"
    commands_of "$sid$build" restride_host "$hip -fsyntax-only"
  } >"$scratch/hip-commands"
  in_sid "${run_all[@]}" <"$scratch/hip-commands"
}

stage_aarch64() {
  apt_install g++-aarch64-linux-gnu qemu-user
  local arm=$scratch/arm64 package
  # Lists of its own, so that the machine's apt learns of no second architecture.
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State::Lists=$arm/lists" -o "Dir::Cache=$arm" -o Dir::State::status=/dev/null)
  mkdir -p "$arm/lists/partial"
  "${apt[@]}" update
  (cd "$arm" && "${apt[@]}" download libgtest-dev libtrilinos-kokkos-dev libtrilinos-kokkos-13.2)
  for package in "$arm"/*.deb; do dpkg-deb --extract "$package" "$arm"; done

  cmake -S .ci/aarch64 -B build-aarch64 -G Ninja --fresh -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ "-DARM_ROOT=$arm"
  cmake --build build-aarch64
  RESTRIDE_TEST_QUICK=1 qemu-aarch64 -L /usr/aarch64-linux-gnu build-aarch64/cpu-tests \
    --gtest_filter='Blocked.*' | tee "$arm/log"
  grep -q 'PASSED.* [1-9][0-9]* tests' "$arm/log"
}
