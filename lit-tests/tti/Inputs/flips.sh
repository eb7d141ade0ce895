#!/bin/bash
# flips.sh gains|loses PATTERN RULES COMMAND...
# Checks that the command's output has the pattern only with the rules, or only without them.
# Both runs share the rules in $SHARED, on top of the stock target.
set -eu
profile=$(mktemp)
trap 'rm "$profile"' EXIT
command=("${@:4}")
pattern=$2

has_pattern() {
  printf 'base = "stock"\n%s\n%s\n' "${SHARED:-}" "$1" >"$profile"
  output=$(RVTTI_PROFILE=$profile RVTTI_PASSES=none "${command[@]}" 2>&1) || {
    echo "$output" >&2
    exit 2
  }
  if grep -Eq -- "$pattern" <<<"$output"; then echo yes; else echo no; fi
}

found=$(has_pattern "")
found+=" $(has_pattern "$3")"
declare -A wanted=([gains]="no yes" [loses]="yes no")
if [[ $found != "${wanted[$1]}" ]]; then
  echo "without and with the rules, the output has the pattern: $found"
  exit 1
fi
