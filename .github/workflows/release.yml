# Builds once, compiles and tries the binaries on each system, and publishes only when all have passed.
name: Release

on:
  push:
    tags: ["v*"]
  # Does everything but publish.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  DENO_VERSION: 2.9.6

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - name: The tag is the version
        if: github.event_name == 'push'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version deno.json)"
      - run: deno task check
      - run: deno task start specs pull
      - run: deno task build
      - name: Test the bundle
        run: MC8YP_TEST_MAIN=dist/mc8yp.js MC8YP_OPENAPI_DIR=dist/openapi deno task test
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  binaries:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: macos-arm64, runner: macos-15 }
          - { target: macos-x64, runner: macos-15-intel }
          - { target: windows-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: deno task compile --target "$TARGET"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y dbus gnome-keyring
      - name: Run the demo, a chart and the keyring with each binary
        run: |
          check=(deno run -A scripts/acceptance/program.ts)
          if [ "$RUNNER_OS" = Linux ]; then check=(scripts/acceptance/with_keyring "${check[@]}"); fi
          for checksum in "$PWD"/out/*.sha256; do
            spec=$(basename "$checksum" | cut -d- -f3)
            "${check[@]}" --embeds "$spec,dtm" -- "${checksum%.sha256}"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.target }}
          path: out

  packages:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: sudo apt-get update && sudo apt-get install -y dbus gnome-keyring
      - run: deno task pack
      - name: Install the npm package and use it
        run: |
          npm install --global --prefix "$RUNNER_TEMP/npm" ./out/*.tgz
          scripts/acceptance/with_keyring deno run -A scripts/acceptance/program.ts \
            --embeds release,2026,2025,2024,dtm -- "$RUNNER_TEMP/npm/bin/mc8yp"
      - run: deno task package --engine docker
      - name: Load the zip's image, run the demo in it, and serve on port 80 as Cumulocity would
        run: |
          image="mc8yp-server:$(jq -r .version deno.json)"
          docker image rm "$image"
          unzip -p out/mc8yp-core-release-*.zip image.tar | docker load
          docker run --rm "$image" demo
          docker run --detach --cap-drop ALL --cap-add NET_BIND_SERVICE --security-opt no-new-privileges \
            --sysctl net.ipv4.ip_unprivileged_port_start=1024 --env SERVER_PORT=80 --publish 127.0.0.1:8080:80 \
            "$image" serve --demo
          curl --fail --retry 10 --retry-all-errors http://127.0.0.1:8080/health
      - uses: actions/upload-artifact@v4
        with:
          name: release-packages
          path: out

  publish:
    if: github.event_name == 'push'
    needs: [binaries, packages]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
          path: out
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Gather the checksums
        working-directory: out
        run: cat ./*.sha256 >SHA256SUMS && rm ./*.sha256 && sha256sum --check SHA256SUMS
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes out/* dist/LICENSE dist/THIRD_PARTY_NOTICES.txt
      - name: Publish to npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish ./out/*.tgz
