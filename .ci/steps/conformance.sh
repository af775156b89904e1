# Runs every recorded XState case, where a copy of them is at hand.
if [ -d ../shared/conformance ]; then
    CHARTCHECK_CASES="$(realpath ../shared/conformance)" cargo test -p chartcheck-conformance
fi
