# The recipes that need cucumber and insta, which a plain `cargo test` does not build.
cd tests/recipes
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/../../target}/recipes INSTA_UPDATE=no
cargo fmt --check
cargo test

# A feature that does not hold must fail, with the scenario's steps.
if said=$(cargo test --test gherkin -- --input 'failing/*.feature' 2>&1); then
    echo "a feature that does not hold has passed"
    exit 1
fi
grep -q 'Advance(31s) *Ajar → Shut' <<<"$said" || { echo "$said"; exit 1; }
