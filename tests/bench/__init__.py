"""The benchmark: `./build.sh bench`. docs/performance.md describes the method."""
