name: CI
on:
  pull_request:
  push:
    branches: [main]
  workflow_call:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", targets: lint test demo }
          - { python: "3.13", targets: test demo }
          - { python: "3.11", targets: test-full } # Aider refuses 3.13.
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Coherence checks its own rules against the base.
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - if: matrix.targets == 'test-full'
        run: sudo apt-get update -qq && sudo apt-get install -qq zsh fish
      - run: make ${{ matrix.targets }}
