# The features `derive` and `fake`, whose dependencies a plain `cargo test` does not build.
cargo test -p chartcheck-tests --features data --test extras data::
cargo test -p chartcheck-manual --features data --doc data
cargo clippy -p chartcheck -p chartcheck-tests --features chartcheck-tests/data --lib --test extras -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc -p chartcheck --features broker,derive,fake --no-deps
