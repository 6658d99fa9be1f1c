# shellcheck shell=bash
# The build configurations of bench/run, test/run and .ci/run. Sourced.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=test/support/packages.sh
source "$root/test/support/packages.sh"

program_packages=(g++ meson ninja-build pkg-config libboost-dev libcli11-dev libfmt-dev nlohmann-json3-dev zlib1g-dev)
open_mpi_packages=(libopenmpi-dev openmpi-bin)
peer_packages=(libpetsc-real-dev libp4est-dev libtrilinos-zoltan-dev)
binding_packages=(gfortran python3-dev pybind11-dev python3-numpy python3-mpi4py)

# Prints the prefix of Open MPI 5: OPENMPI5_PREFIX, or else conda-forge's build, fetched once.
open_mpi_5() {
  local prefix=${OPENMPI5_PREFIX:-$root/.cache/openmpi5}
  if [[ ! -x $prefix/bin/mpirun ]]; then
    if [[ -v OPENMPI5_PREFIX ]] || ! has_command micromamba; then
      echo "Set OPENMPI5_PREFIX to an installation of Open MPI 5, or unset it and install micromamba." >&2
      return 2
    fi
    echo "Installing Open MPI 5 from conda-forge into $prefix" >&2
    micromamba create -q -y -p "$prefix" -c conda-forge openmpi=5 >&2 || return
  fi
  echo "$prefix"
}

# configure NAME [MESON OPTIONS]: gets that configuration's packages, and sets up its directory, $build.
configure() {
  local name=$1 options=("${@:2}") compilers=() packages=("${open_mpi_packages[@]}") optional=() prefix
  build=$root/build-$name
  case $name in
    default)
      build=$root/build
      optional=("${peer_packages[@]}" "${binding_packages[@]}")
      ;;
    sanitize) options+=('-Db_sanitize=address,undefined' -Db_lundef=false -Doptimization=0 -Dcpp_args=-g1 -Dpeers=disabled) ;;
    clang)
      packages+=(clang-19 libclang-rt-19-dev)
      compilers=(CC=clang-19 CXX=clang++-19)
      ;;
    fuzz)
      packages+=(clang-19 libclang-rt-19-dev doctest-dev)
      compilers=(CC=clang-19 CXX=clang++-19)
      options+=('-Db_sanitize=address,undefined' -Db_lundef=false -Doptimization=1 -Dpeers=disabled
        '-Dcpp_args=-g1 -fsanitize=fuzzer-no-link')
      ;;
    mpich)
      packages=(libmpich-dev mpich)
      options+=(-Dmpi=mpich)
      ;;
    openmpi5)
      prefix=$(open_mpi_5) || exit
      packages=()
      options+=("-Dpkg_config_path=$prefix/lib/pkgconfig" -Dpeers=disabled -Dpython=disabled)
      ;;
    simulated)
      packages=(libsimgrid-dev)
      options+=(-Dmpi=smpi -Ddefault_library=static -Dcpp_link_args=-s) # each rank loads a copy, so strip it
      ;;
  esac
  need "${program_packages[@]}" "${packages[@]}"
  # Meson finds Debian's doctest through CMake, and otherwise fetches its wrap.
  want "${optional[@]}" libcereal-dev doctest-dev cmake iproute2 gnuplot-nox valgrind

  # Options are applied, and new packages found, only by configuring again.
  if [[ -f $build/build.ninja ]]; then
    [[ $# -gt 1 || -v installed_packages ]] || return 0
    options+=(--reconfigure)
  fi
  echo "Configuring $build" >&2
  quietly env "${compilers[@]}" meson setup "${options[@]}" "$build" "$root"
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  echo "$output" >&2
  return 1
}
