# Checks the linearizability verdicts of recorded histories, where a copy of them is at hand.
if [ -d ../shared/histories ]; then
    CHARTCHECK_HISTORIES="$(realpath ../shared/histories)" cargo test -p chartcheck-tests --test linearize recorded -- --ignored
fi
