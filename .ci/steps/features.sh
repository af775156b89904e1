# The optional features, whose dependencies a plain `cargo test` does not build.
features=chartcheck-tests/tokio,chartcheck-tests/shuttle,chartcheck-tests/dashmap,chartcheck-tests/libtest-mimic
cargo test -p chartcheck-tests --features "$features" --test misbehave -- with_tokio with_shuttle dashmap
cargo test -p chartcheck-tests --features "$features" --test graph trials
cargo test -p chartcheck-manual --features tokio --doc async
cargo clippy -p chartcheck -p chartcheck-tests --all-targets --features "$features" -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc -p chartcheck --features tokio,shuttle,libtest-mimic --no-deps

for feature in serde testing broker derive fake libtest-mimic shuttle tokio; do
    cargo check --quiet -p chartcheck --no-default-features --features $feature
done
