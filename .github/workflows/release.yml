# Publishes a tag. The secret TAP_TOKEN must be able to push to the owner's homebrew-tap and scoop-bucket repositories.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: "1.27"
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: v2.18.2
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TAP_TOKEN: ${{ secrets.TAP_TOKEN }}
      - name: Add the bundles and registry entries
        run: |
          packaging/bundles
          gh release upload "$GITHUB_REF_NAME" --clobber dist/*.mcpb dist/*.server.json dist/checksums.txt
        env:
          GH_TOKEN: ${{ github.token }}

  # A job of its own, so that it can be run again once new images have been made public.
  registry:
    needs: release
    if: ${{ !contains(github.ref_name, '-') }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      id-token: write
    steps:
      - run: |
          gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.server.json'
          gh release download --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz --output - | tar -xz mcp-publisher
          ./mcp-publisher login github-oidc
          for entry in *.server.json; do ./mcp-publisher publish "$entry"; done
        env:
          GH_TOKEN: ${{ github.token }}
