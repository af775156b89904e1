# Gives the diagrams to Graphviz and Mermaid, and the HTML report to a browser.
if ! command -v dot >/dev/null || ! command -v chromium >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq graphviz chromium fonts-dejavu-core >/dev/null
fi
work=$(realpath -m "${CARGO_TARGET_DIR-target}/pictures")
rm -rf "$work/records" "$work/out"
mkdir -p "$work/out"
npm install --silent --no-audit --no-fund --prefix "$work" mermaid@13 playwright-core@1

CHARTCHECK_RECORDS=$work/records cargo test -p cargo-chartcheck --test command -- --ignored leave_records
chartcheck() { cargo run --quiet -p cargo-chartcheck -- "$@" "$work/records"; }
chartcheck report --format html --output "$work/out/report.html"
for chart in Cart Player Awkward; do
    for format in svg mermaid dot; do
        chartcheck draw $chart --format $format --output "$work/out/$chart.$format"
    done
done
NODE_PATH=$work/node_modules node cli/checks/pictures.js "$work/out"
