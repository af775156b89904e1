# Runs the models of real systems on each set of releases. Their dependencies are in no other build.
for releases in reported fixed newest; do
    cargo fmt --manifest-path examples/real/$releases/Cargo.toml --check
    examples/real/run $releases
done
