# cargo-fuzz finds a fault that the search does not, and the ordinary test then replays it.
shared=$PWD/target/fuzz
command -v c++ >/dev/null || { apt-get update && apt-get install -y g++; }
export PATH=$PATH:$shared/bin
command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz --locked --debug --root "$shared"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r tests/fuzzed/. "$work"
sed -i -E "s|\"(\.\./)+runtime\"|\"$PWD/runtime\"|" "$work/Cargo.toml" "$work/fuzz/Cargo.toml"
cp Cargo.lock "$work"
cp Cargo.lock "$work/fuzz"
cd "$work"
export CARGO_TARGET_DIR=$shared/target

fails_saying() {
    local text=$1
    shift
    if "$@" >log 2>&1 || ! grep -qF -- "$text" log; then
        tail -n 60 log
        echo "expected \`$*\` to fail, saying: $text"
        exit 1
    fi
}

cargo test --test link carries_every_word
fails_saying 'disagree after 3 steps' \
    cargo fuzz run --sanitizer none link -- -seed=1 -runs=5000000 -print_final_stats=1
grep -A 14 -F 'disagree after' log
grep -F 'stat::' log
fails_saying 'disagree after 3 steps (a saved failure)' cargo test --test link carries_every_word
cargo test --test link -- corpus_passes crashes_come_back
