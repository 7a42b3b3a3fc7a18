#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
[[ ${1:-} == dev ]] || { echo "usage: ./build.sh dev" >&2; exit 2; }
cmake -S . -B "${DEV_BUILD_DIR:-build/dev}" -G Ninja --log-level=WARNING >/dev/null
cmake --build "${DEV_BUILD_DIR:-build/dev}"
