# Publishes when a push to main changes the version. Run it by hand for the first release.
name: Release
on:
  push:
    branches: [main]
    paths: [pyproject.toml]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  version:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    outputs:
      new: ${{ steps.compare.outputs.new }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: compare
        shell: bash
        env:
          BEFORE: ${{ github.event.before }} # Empty when it is run by hand.
        run: |
          version_at() {
            git show "$1:pyproject.toml" |
              python3 -c 'import sys, tomllib; print(tomllib.load(sys.stdin.buffer)["project"]["version"])'
          }
          now=$(version_at HEAD)
          before=none
          if [ -n "$BEFORE" ]; then
            # After a first or a forced push there is nothing to compare with.
            before=$(version_at "$BEFORE" 2>/dev/null) || before=$now
          fi
          if [ "$now" != "$before" ]; then
            echo "new=$now" >> "$GITHUB_OUTPUT"
          fi

  test:
    needs: version
    if: needs.version.outputs.new != ''
    uses: ./.github/workflows/ci.yml

  build:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint constraints.txt uv
      - run: uv build
      - name: Try the wheel
        run: |
          uv venv "$RUNNER_TEMP/trial"
          uv pip install --python "$RUNNER_TEMP/trial" dist/*.whl
          "$RUNNER_TEMP/trial/bin/coherence" docs adopting
          "$RUNNER_TEMP/trial/bin/coherence" spec examples/shop
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/coherence_kit-*
          if-no-files-found: error

  # The only job that may ask for a token, and it runs none of the project's code.
  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    concurrency: publish
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
