# Without debug assertions the stepper is specialised for small charts, so their semantics are
# checked again that way.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR-target}/specialised
export CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false
cargo clippy -p chartcheck -- -D warnings
cargo test -p chartcheck-conformance
cargo test -p chartcheck-tests --test models
