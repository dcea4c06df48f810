name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Build the archives and the packages
        run: scripts/package "${GITHUB_REF_NAME#v}"
      - name: Build and push the image
        run: |
          version=${GITHUB_REF_NAME#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx build --push --platform linux/amd64,linux/arm64 --build-arg VERSION="$version" \
            --tag "ghcr.io/${GITHUB_REPOSITORY,,}:$version" .
      - name: Publish the release
        run: |
          flags=()
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes 'CHANGELOG.md says what has changed.' "${flags[@]}"
