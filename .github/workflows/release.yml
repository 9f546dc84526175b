# Publishes the tarballs, for x86-64 and arm64, and their sources when a version is tagged.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    steps:
      # The mirrors keep the sources of current packages only. Without git, the checkout has no history.
      - name: Prepare
        run: |
          apt-get update -qq
          apt-get upgrade -y -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --global safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - name: Build
        run: ./dev release
      - name: Check that the tag is the version
        run: ls build/publish/prec-"${GITHUB_REF_NAME#v}"-linux-*.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/publish

  try:
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.runner }}
      - name: Unpack
        run: |
          tar -xf prec-*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - name: Record and report
        run: |
          sudo "$RUNNER_TEMP/bin/prec" -e '<mem-loads,mem-stores>' gzip -k prec-*-sources.tar
          prep --stdio --sort cpu,pid,sym

  publish:
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --title "$GITHUB_REF_NAME" \
            --notes 'To upgrade, see man/CHANGELOG.md.' ./prec-*
