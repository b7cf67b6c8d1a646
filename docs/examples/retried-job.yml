# Copy this to .github/workflows/, and change the store, the check and the task. "Re-run jobs" then
# goes on with the same run and budget. It needs two secrets: ANTHROPIC_API_KEY, and
# VIGIL_STORE_KEY, the private half of a deploy key that may write the store and nothing else.
name: nightly

on:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  work:
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0

      - uses: actions/setup-go@v5
        with:
          go-version: stable

      - name: Install vigil and an agent
        env:
          STORE_KEY: ${{ secrets.VIGIL_STORE_KEY }}
        run: |
          install -D -m 600 <(printenv STORE_KEY) ~/.ssh/id_ed25519 # the sandbox keeps agents from it
          unset STORE_KEY
          go install github.com/vigil/vigil/cmd/vigil@latest
          npm install --global @anthropic-ai/claude-code
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 # for the sandbox's private view
          git config --global user.name vigil
          git config --global user.email vigil@users.noreply.github.com

      - name: Work
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          vigil run --id "$GITHUB_RUN_ID" --store git@github.com:TEAM/vigil-runs.git \
            --no-wait --max-cost 20 --check "make test" "fix the failing tests"
