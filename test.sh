#!/usr/bin/env bash
# Runs the tests of every module. Arguments go to `go test`, as in ./test.sh -race.
# The bench module links DuckDB, so it needs a C compiler.
set -euo pipefail
cd "$(dirname "$0")"
for module in $(find . -name go.mod -exec dirname {} \; | sort); do
  (cd "$module" && go test -tags duckdb_arrow "$@" ./...)
done
