# shellcheck shell=bash
# Runs suites and keeps the score for test/run and .ci/run. Sourced.

# shellcheck source=test/support/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"

passed=0 failed=0 skipped=0

# check NAME COMMAND...: counts the command as one test.
check() {
  local began=$SECONDS
  echo "== $1"
  if "${@:2}"; then
    passed=$((passed + 1))
    echo "== $1: ok, $((SECONDS - began)) s"
  else
    failed=$((failed + 1))
    echo "== $1: FAILED"
    return 1
  fi
}

# prepare NAME [MESON OPTIONS]: builds a configuration with its tests.
prepare() {
  configure "$@" && ninja -C "$build"
}

# run_tests [MESON TEST ARGS]: runs the tests of the configuration last prepared.
run_tests() {
  local status=0 results all good skips
  rm -f "$build"/meson-logs/testlog*.json
  meson test -C "$build" --print-errorlogs "$@" || status=$?
  results=$(grep -hso '"result": "[A-Z]*"' "$build"/meson-logs/testlog*.json) || true
  all=$(grep -c . <<<"$results") || true
  good=$(grep -cE '"(OK|EXPECTEDFAIL)"' <<<"$results") || true
  skips=$(grep -c SKIP <<<"$results") || true
  passed=$((passed + good)) skipped=$((skipped + skips)) failed=$((failed + all - good - skips))
  # Meson may fail, or match no test, without logging a failure.
  if ((all == good + skips && (status != 0 || all == 0))); then failed=$((failed + 1)); fi
}

finish() {
  echo "$passed passed, $failed failed, $skipped skipped"
  ((failed == 0))
}
