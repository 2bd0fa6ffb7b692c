# Tests HIP code on runners that have no GPU. Set the repository variables REGWAVE_GIT_URL and REGWAVE_GIT_TAG, the
# second to a commit or a tag. regwave is built once for each, and then comes from the cache.
name: kernels
on: [push, pull_request]

permissions:
  contents: read

jobs:
  simulate:
    runs-on: ubuntu-latest
    container: debian:12
    env:
      REGWAVE_GIT_URL: ${{ vars.REGWAVE_GIT_URL }}
      REGWAVE_GIT_TAG: ${{ vars.REGWAVE_GIT_TAG }}
      DEBIAN_FRONTEND: noninteractive
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates cmake g++ git make zstd
      - uses: actions/checkout@v4

      - id: cache
        uses: actions/cache@v4
        with:
          path: /opt/regwave-package
          key: regwave-debian-12-${{ env.REGWAVE_GIT_TAG }}
      - name: Build regwave's package
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          git clone "$REGWAVE_GIT_URL" /tmp/regwave
          git -C /tmp/regwave checkout "$REGWAVE_GIT_TAG"
          /tmp/regwave/scripts/package /opt/regwave-package
      - run: apt-get install -y --no-install-recommends /opt/regwave-package/regwave_*.deb

      - name: Test on the simulator
        run: |
          cmake -S . -B build
          cmake --build build --parallel "$(nproc)"
          ctest --test-dir build --output-on-failure
      - name: Compare with stock LLVM
        run: |
          regwave compare main.hip kernel.hip --markdown summary.md
          cat summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: dashboard
          path: regwave-report.html
          if-no-files-found: ignore
