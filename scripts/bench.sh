#!/usr/bin/env bash
# Measures every goal in docs/contributing/performance.md, in about half an hour. It needs
# Linux with Landlock, and the times mean little unless the machine is idle.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# As a release is built.
export CGO_ENABLED=0

# measure PACKAGE BENCHMARKS REPEATS
measure() {
	go test "./$1" -run '^$' -bench "$2" -benchtime "$3x" -timeout 30m | { grep -Ev '^(goos|goarch|pkg|cpu|PASS)' || true; }
}

conditions() { echo "after $SECONDS s, the load is $(cut -d' ' -f1-3 /proc/loadavg)"; }

echo "$(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2), Linux $(uname -r), $(go env GOVERSION), $(git --version)"
conditions
measure internal/e2e '^BenchmarkRound$' 10
measure internal/e2e '^BenchmarkLongRun$' 7
measure internal/e2e '^Benchmark(Hook|Answer)$' 50
measure internal/e2e '^Benchmark(FloodedWorker|FiftyRuns)$' 1
measure internal/e2e '^BenchmarkSplit(Speedup|Scale)$' 1
measure internal/e2e '^BenchmarkClosingProof$' 5
measure internal/e2e '^BenchmarkPush$' 1
scripts/fleet.sh '^$' -test.bench '^BenchmarkFleet$' -test.benchtime 1x | grep ^Benchmark
measure internal/git/checkpoint '^BenchmarkSnapshot$/(git-status|unchanged|one-edit)' 10
measure dashboard '^Benchmark(List1000Runs|EventLatency)$' 30
measure dashboard '^BenchmarkIdleViewer$' 1
conditions
