# Copy this to .github/workflows/, and change the check. It needs two secrets:
# ANTHROPIC_API_KEY, and VIGIL_PUBLISH_TOKEN, a fine-grained token that may write this
# repository's contents and pull requests. One opened with the job's own token would start no CI.
name: vigil

on:
  workflow_dispatch:
    inputs:
      issue:
        description: The number of the issue to work on
        required: true

permissions:
  contents: read
  issues: read

jobs:
  work:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0

      - uses: actions/setup-go@v5
        with:
          go-version: stable

      - name: Install vigil and an agent
        run: |
          go install github.com/vigil/vigil/cmd/vigil@latest
          npm install --global @anthropic-ai/claude-code
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 # for the sandbox's private view
          git config --global user.name vigil
          git config --global user.email vigil@users.noreply.github.com

      # This exits with 3 if the work is not proven, or if the issue is a stranger's.
      - name: Work on the issue
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ github.token }} # vigil reads the issue with it, and keeps it from the agents
          ISSUE: ${{ inputs.issue }}
        run: vigil run --id "$GITHUB_RUN_ID" --issue "$ISSUE" --worktree --no-wait --max-cost 10 --max-duration 2h --check "make test"

      - name: Report
        if: always()
        run: vigil report "$GITHUB_RUN_ID" --markdown >>"$GITHUB_STEP_SUMMARY"

      - name: Publish
        env:
          GH_TOKEN: ${{ secrets.VIGIL_PUBLISH_TOKEN }}
        run: vigil publish "$GITHUB_RUN_ID" --draft --yes
