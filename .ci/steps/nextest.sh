# Installs the command, spreads a campaign's shards over two target folders with cargo-nextest, and
# judges its demands on the merge.
command -v cargo-nextest >/dev/null || cargo install --locked cargo-nextest
work=$(realpath -m "${CARGO_TARGET_DIR-target}/nextest-check")
cargo install --quiet --debug --locked --force --path cli --root "$work" --target-dir "${CARGO_TARGET_DIR-target}"
export PATH=$work/bin:$PATH

mkdir -p "$work/package/tests"
cp cli/checks/sharded.rs "$work/package/tests"
cp Cargo.lock "$work/package"
cat >"$work/package/Cargo.toml" <<MANIFEST
[package]
name = "sharded"
edition = "2024"

[workspace]

[dev-dependencies]
chartcheck = { path = "$PWD/runtime" }
MANIFEST
cd "$work/package"
rm -rf ../{one,two}/chartcheck

machine() { BARRED=$3 CARGO_TARGET_DIR=../$1 cargo nextest run --cargo-quiet --partition "count:$2/2"; }
# Expects status 1, and the given words.
refused() {
    local status=0 said
    said=$(cargo chartcheck report "${@:2}" 2>&1) || status=$?
    [[ $status = 1 && $said = *"$1"* ]] || { echo "expected '$1', got status $status: $said"; exit 1; }
}

machine one 1 Left
machine two 2 Right
cargo chartcheck report --fail-under 100 ../one ../two
refused "only 1 of its 2 shards" ../one
machine two 2 Left
refused "never met: reachable West" ../one ../two
