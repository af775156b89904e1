# The optional features, whose dependencies a plain `cargo test` does not build.
cargo test -p chartcheck-tests --features tokio --test misbehave
cargo test -p chartcheck-manual --features tokio --doc async
cargo clippy -p chartcheck -p chartcheck-tests --all-targets --features chartcheck-tests/tokio -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc -p chartcheck --features tokio --no-deps
