#!/bin/bash
# Prints a profile with random costs for every cost hook on the reference page that this LLVM has.
# The seed is $1.
RANDOM=$1
header=$(llvm-config --includedir)/llvm/Analysis/TargetTransformInfo.h
while read -r hook; do
  grep -qw "$hook" "$header" || continue
  echo "$hook = $((RANDOM % 4 * (RANDOM % 5)))"
done < <(sed -n 's/^| .\(get[A-Za-z]*\).[^|]*| cost |.*/\1/p' "$(dirname "$0")/../../../docs/hooks.md")
