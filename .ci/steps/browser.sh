# Drives Chromium: the tests, the form, TodoMVC and the manual's page.
if ! command -v chromium >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq chromium fonts-dejavu-core >/dev/null
fi
browser/examples/todomvc/install
cargo test -p chartcheck-browser -- --include-ignored
cargo clippy -p chartcheck-browser --all-targets -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc -p chartcheck-browser --no-deps --lib --examples
