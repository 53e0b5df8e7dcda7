name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, node: 20, suites: all }
          - { os: ubuntu-22.04, node: 22, suites: all }
          # The unit and command-line tests start POSIX shells and bubblewrap, so the other systems run the editor's.
          - { os: windows-latest, node: 22, suites: windows host browser }
          - { os: macos-latest, node: 22, suites: host browser }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      # Downloaded by @vscode/test-electron.
      MYAGENT_EDITOR: desktop
      SUITES: ${{ matrix.suites }}
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: for suite in $SUITES; do npm test -- "$suite"; done
