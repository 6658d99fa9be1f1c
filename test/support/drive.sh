# shellcheck shell=sh
# For tests that drive the herald program, in a scratch directory. Sourced, with the arguments
# MPIRUN HERALD SABOTAGED_HERALD.

# shellcheck disable=SC2034 # the tests read them
mpirun=$(realpath "$1") herald=$(realpath "$2") sabotaged=$(realpath "$3")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
# Open MPI otherwise waits a second or two after a rank has failed.
export OMPI_MCA_odls_base_sigkill_timeout=0

fail() {
  echo "FAILED: $1"
  cat out
  exit 1
}

# exits STATUS RANKS PROGRAM [ARGS...]
exits() {
  wanted=$1 status=0
  shift
  "$mpirun" "$@" >out 2>&1 || status=$?
  [ "$status" = "$wanted" ] || fail "exit status $status, not $wanted: $*"
}

has() { grep -qF -- "$1" "${2:-out}" || fail "no '$1' in ${2:-the output}"; }
says_once() { [ "$(grep -cF -- "$1" out)" = 1 ] || fail "'$1' is not said exactly once"; }
