name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  app:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A build runs only on systems at least as new as its maker, so Linux builds inside Debian 12.
          - os: ubuntu-latest
            container: python:3.14-bookworm
          - os: windows-latest
          - os: macos-latest
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: packaging/constraints.txt
      - if: runner.os == 'Linux'
        run: |
          git config --global --add safe.directory '*'
          python packaging/system_packages.py postgresql
          python packaging/run.py types
      - if: runner.os == 'macOS'
        run: brew install libomp # for LightGBM
      - run: python packaging/run.py test
      - run: python packaging/run.py long
      - run: python packaging/run.py build
      - run: python packaging/run.py smoke
      - uses: actions/upload-artifact@v6
        with:
          name: ppr-workbench-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
          if-no-files-found: error

  versions:
    strategy:
      fail-fast: false
      matrix:
        include:
          - packages: oldest
            python: "3.14"
          - packages: newest
            python: "3.x"
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - run: python packaging/run.py ${{ matrix.packages }}
