name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    # .ci/run installs Debian's packages. Ubuntu's Chromium is a snap.
    container: golang:1.26-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: apt-get update -qq && apt-get install -y -qq bzip2 sudo
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run .ci/run as an ordinary user
        run: |
          useradd --create-home tester
          echo 'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/tester
          install "$(command -v micromamba)" /usr/local/bin
          chown -R tester .
          sudo --set-home --user tester env PATH="/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin" bash .ci/run
