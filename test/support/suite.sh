# shellcheck shell=bash
# Runs suites and keeps the score for test/run and .ci/run. Sourced.

# shellcheck source=test/support/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"

passed=0 skipped=0 failures=()

# check NAME COMMAND...: counts the command as one test.
check() {
  local began=$SECONDS
  echo "== $1"
  if "${@:2}"; then
    passed=$((passed + 1))
    echo "== $1: ok, $((SECONDS - began)) s"
  else
    failures+=("$1")
    echo "== $1: FAILED"
    return 1
  fi
}

# prepare NAME [MESON OPTIONS]: builds a configuration with its tests.
prepare() {
  need cmake git # for the tests of installing
  configure "$@" && ninja -C "$build"
}

# run_tests [MESON TEST ARGS]: runs the tests of the configuration last prepared.
run_tests() {
  local status=0 before=${#failures[@]} results result name cases
  rm -f "$build"/meson-logs/testlog*.json
  meson test -C "$build" --print-errorlogs "$@" || status=$?
  results=$(sed -nE 's/^\{"name": "([^"]*)".*"result": "([A-Z]*)".*/\2 \1/p' "$build"/meson-logs/testlog*.json) || true
  while read -r result name; do
    case $result in
      OK) passed=$((passed + 1)) ;;
      SKIP) skipped=$((skipped + 1)) ;;
      '') failures+=("no test ran in ${build##*/}") ;;
      *) failures+=("$name in ${build##*/}") ;;
    esac
  done <<<"$results"
  # A test case that does not apply to one launch says so, and its program still passes.
  cases=$(grep -ohE 'MESSAGE: (\\u001b\[[0-9;]*m)*skipped: [^\\]*' "$build"/meson-logs/testlog*.json | sed 's/.*skipped: //' | sort | uniq -c) || true
  [[ -z $cases ]] || printf 'Test cases skipped in some launches, since\n%s\n' "$cases"
  skipped=$((skipped + $(awk '{ sum += $1 } END { print sum + 0 }' <<<"$cases")))
  ((status == 0 || ${#failures[@]} > before)) || failures+=("meson test in ${build##*/}")
}

finish() {
  ((${#failures[@]} == 0)) || printf 'FAILED: %s\n' "${failures[@]}"
  echo "$passed passed, ${#failures[@]} failed, $skipped skipped"
  ((${#failures[@]} == 0))
}
