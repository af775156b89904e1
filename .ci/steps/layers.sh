# Each module of the runtime names only those before it in the order that ARCHITECTURE.md gives.
order=$(sed -n '/^```text/,/^```$/p' ARCHITECTURE.md | grep -v '```' | grep -oE '[a-z]+')
cd runtime/src
for module in $(ls | sed 's/\.rs$//' | grep -vx lib); do
    grep -qx "$module" <<<"$order" || { echo "ARCHITECTURE.md does not place $module"; exit 1; }
    later=$(sed "0,/^$module\$/d" <<<"$order" | paste -sd'|')
    [[ -n $later ]] || continue
    files=$(find "$module" "$module.rs" -name '*.rs' 2>/dev/null || true)
    # The `Chart` trait is the one exception.
    if grep -HnE "^[^/]*crate::($later)\b" $files | grep -v '^machine/chart.rs:.*crate::generate::'; then
        echo "$module names a module that comes after it"
        exit 1
    fi
done
