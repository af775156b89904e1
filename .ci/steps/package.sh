# Packages every published crate, and runs the README's first example from those packages.
work=$(realpath -m "${CARGO_TARGET_DIR-target}/package-check")
crates=(chartcheck-codegen chartcheck-macros chartcheck chartcheck-report cargo-chartcheck chartcheck-browser)
rm -rf "$work"/{package,crates,user}
mkdir -p "$work"/{crates,user/tests}
cargo package --quiet --no-verify --allow-dirty --target-dir "$work" "${crates[@]/#/--package=}"

cp Cargo.lock "$work/user"
sed -n '/^```rust/,/^```/{/^```$/q;/^```/!p}' README.md >"$work/user/tests/queue.rs"
cd "$work/user"
printf '[package]\nname = "user"\nedition = "2024"\n[workspace]\n' >Cargo.toml
printf '[dev-dependencies]\nchartcheck = "*"\n[patch.crates-io]\n' >>Cargo.toml
for crate in "${crates[@]}"; do
    mkdir "../crates/$crate"
    tar -xf ../package/"$crate"-[0-9]*.crate -C "../crates/$crate" --strip-components 1
    test -s "../crates/$crate/README.md" -a -s "../crates/$crate/LICENSE-MIT" -a -s "../crates/$crate/LICENSE-APACHE"
done
for crate in "${crates[@]::3}"; do
    echo "$crate = { path = \"../crates/$crate\" }" >>Cargo.toml
done
said=$(CARGO_TARGET_DIR=$work/target cargo test 2>&1) || true
[[ $said = *"the system and Queue disagree after 3 steps"* ]] || { echo "$said"; exit 1; }
