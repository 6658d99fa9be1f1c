# shellcheck shell=bash
# What herald's scripts need, by Debian package name, and how to get it. Sourced.

has_command() { command -v "$1" >/dev/null; }
has_module() { pkg-config --exists "$1" 2>/dev/null; }
has_header() { printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - &>/dev/null; }
# In the Python that Debian's packages serve, and that runs its Meson. Another may come first on the PATH.
has_python_module() {
  PATH=/usr/bin:$PATH python3 -c "import importlib.util as u; exit(not u.find_spec('$1'))" 2>/dev/null
}

# Looks for the thing itself, so that a copy from an environment module or another distribution counts.
has_package() {
  case $1 in
    g++) has_command "${CXX:-c++}" ;;
    ninja-build) has_command ninja ;;
    iproute2) PATH+=:/usr/sbin:/sbin has_command ip ;;
    gnuplot-nox) has_command gnuplot ;;
    openmpi-bin) has_command ompi_info ;;
    mpich) has_command mpichversion ;;
    libopenmpi-dev) has_module ompi-c ;;
    libmpich-dev) has_module mpich ;;
    libsimgrid-dev) has_module simgrid ;;
    libfmt-dev) has_module fmt ;;
    zlib1g-dev) has_module zlib ;;
    libpetsc-real-dev) has_module PETSc ;;
    libboost-dev) has_header boost/container/small_vector.hpp ;;
    libcereal-dev) has_header cereal/cereal.hpp ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    doctest-dev) has_header doctest/doctest.h ;;
    pybind11-dev) has_header pybind11/pybind11.h ;;
    python3-dev) has_module python3 ;;
    python3-*) has_python_module "${1#python3-}" ;;
    libp4est-dev) has_header p4est.h ;;
    libtrilinos-zoltan-dev) has_header trilinos/zoltan.h || has_header zoltan.h ;;
    libclang-rt-19-dev) compgen -G "$(clang-19 -print-resource-dir 2>/dev/null)/lib/*/libclang_rt.asan*" >/dev/null ;;
    *) has_command "$1" ;;
  esac
}

apt_install() {
  local sudo=()
  has_command apt-get || return 1
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing with ${sudo[*]:+sudo }apt-get: $*" >&2
  "${sudo[@]}" apt-get -qq update >&2 || true # one stale source need not stop the installation
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install "$@" >/dev/null
}

# provide VERDICT PACKAGE...: installs those that are missing, or names them after VERDICT and fails.
provide() {
  local verdict=$1 package missing=()
  shift
  for package; do has_package "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  if apt_install "${missing[@]}"; then
    # shellcheck disable=SC2034 # build.sh reads it
    installed_packages=yes
  else
    echo "$verdict (by their Debian names): ${missing[*]}" >&2
    return 1
  fi
}

need() { provide "Please install these packages" "$@" || exit 2; }
want() { provide "Going on without these optional packages" "$@" || true; }
