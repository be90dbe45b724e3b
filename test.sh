#!/usr/bin/env bash
# Runs the tests of every module. Arguments go to `go test`, as in ./test.sh -race.
# The bench module links DuckDB, so it needs a C compiler.
set -euo pipefail
cd "$(dirname "$0")"
if ! command -v initdb >/dev/null && ! ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1; then
  echo "PostgreSQL is not installed, so the tests of adapters/postgres are skipped."
fi
if [ -z "${SORTLESS_PYTHON:-}" ]; then
  echo "SORTLESS_PYTHON names no Python with datafusion, so adapters/substrait is tested on saved plans only."
fi
for module in $(find . -name go.mod -exec dirname {} \; | sort); do
  (cd "$module" && go test -tags duckdb_arrow,gms_pure_go "$@" ./...)
done
